from typing import Any

from django.db import migrations

from critique.built_in_prompts import BUILT_IN_PROMPTS


def add_built_in_prompts(apps: Any, schema_editor: Any) -> None:
    """Stores the built-in prompts for each workspace that has never opened its hint lab."""
    JudgePrompt = apps.get_model("critique", "JudgePrompt")
    workspaces = apps.get_model("accounts", "Workspace").objects.filter(judge_prompts=None)
    JudgePrompt.objects.bulk_create(
        JudgePrompt(workspace=workspace, **fields) for workspace in workspaces for fields in BUILT_IN_PROMPTS
    )


class Migration(migrations.Migration):
    dependencies = [("critique", "0004_describe_earlier_samples")]

    operations = [migrations.RunPython(add_built_in_prompts, migrations.RunPython.noop)]
