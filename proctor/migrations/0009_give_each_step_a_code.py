"""Gives a code to each step of the stored turns, which until now had only an English name."""

from typing import Any

from django.db import migrations

CODES = {
    "Draft for criterion": "draft",
    "Critic": "critic",
    "Replacement": "replacement",
    "Critic, on the replacement": "critic_on_replacement",
    "Guard": "guard",
    "Discarded": "discarded",
    "Neutral question instead": "neutral",
}
AT_ONCE = 500


def code_of(name: str) -> str:
    """A draft's name ends in its criterion's number."""
    return CODES.get(name.rstrip(" 0123456789"), "")


def give_codes(apps: Any, schema_editor: Any) -> None:
    turns = apps.get_model("proctor", "Turn").objects
    ids = list(turns.exclude(steps=[]).values_list("pk", flat=True))

    for start in range(0, len(ids), AT_ONCE):
        batch = list(turns.filter(pk__in=ids[start : start + AT_ONCE]).only("steps"))
        for turn in batch:
            turn.steps = [{"code": code_of(step["name"]), **step} for step in turn.steps]
        turns.bulk_update(batch, ["steps"])


class Migration(migrations.Migration):
    dependencies = [("proctor", "0008_name_each_bots_engine")]

    operations = [migrations.RunPython(give_codes, migrations.RunPython.noop)]
