from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from cdp.accounts.forms import TokenForm
from cdp.accounts.models import User
from cdp.accounts.tokens import make_token
from cdp.refusal import Refusal


class Command(BaseCommand):
    help = "Print a new API token that acts as this person. It cannot be shown again."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("email")
        parser.add_argument("--name", default="Made by cdp token", help="what it is for")
        parser.add_argument(
            "--scoring-only", action="store_true", help="let it score and hold conversations, and no more"
        )

    def handle(self, *, email: str, name: str, scoring_only: bool, **options: Any) -> None:
        user = User.objects.filter(email__iexact=email).first()
        if user is None:
            raise CommandError(f"No account has the email {email}.", returncode=2)

        form = TokenForm({"name": name, "scoring_only": scoring_only})
        if not form.is_valid():
            raise CommandError(f"--name: {form.errors['name'][0]}", returncode=2)
        try:
            self.stdout.write(make_token(by=user, **form.answers))
        except Refusal as refusal:
            raise CommandError(str(refusal), returncode=2) from None
