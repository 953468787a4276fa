from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError, CommandParser

from cdp.accounts.joining import password_reset_path
from cdp.accounts.models import User


class Command(BaseCommand):
    help = "Print a link with which someone can choose a new password. It works once, for a day."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("email")

    def handle(self, *, email: str, **options: Any) -> None:
        user = User.objects.filter(email__iexact=email).first()
        if user is None:
            raise CommandError(f"No account has the email {email}.", returncode=2)
        self.stdout.write((settings.PUBLIC_URL or "http://127.0.0.1:8000") + password_reset_path(user))
        if not settings.PUBLIC_URL:
            self.stderr.write("If CDP is not on port 8000, change the port in this link.", str)
