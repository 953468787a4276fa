"""Takes flagged conversations that were already sent, and are not yet labelled, out of the review queue."""

from typing import Any

from django.db import migrations
from django.utils import timezone


def hold_back(apps: Any, schema_editor: Any) -> None:
    flagged = apps.get_model("proctor", "Conversation").objects.exclude(flag="")
    responses = apps.get_model("datasets", "Response")._base_manager
    waiting = responses.filter(lineage__in=flagged.values("lineage"), label="", archived_at=None)
    waiting.update(archived_at=timezone.now())


class Migration(migrations.Migration):
    dependencies = [("datasets", "0001_initial"), ("proctor", "0003_flag_earlier_conversations")]

    operations = [migrations.RunPython(hold_back, migrations.RunPython.noop)]
