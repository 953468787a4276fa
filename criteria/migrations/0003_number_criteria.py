from collections import defaultdict
from typing import Any

from django.db import migrations

from criteria.identity import CriterionHistory


def number_criteria(apps: Any, schema_editor: Any) -> None:
    """Gives the criteria of stored versions the ids that they would get if saved today, in order."""
    versions = apps.get_model("criteria", "Version").objects.using(schema_editor.connection.alias)
    histories: dict[int, CriterionHistory] = defaultdict(CriterionHistory)

    numbered = [
        versions.model(pk=pk, criterion_ids=histories[item_id].add(criteria))
        for pk, item_id, criteria in versions.order_by("number").values_list("pk", "item_id", "criteria")
    ]
    versions.bulk_update(numbered, ["criterion_ids"], batch_size=500)


class Migration(migrations.Migration):
    dependencies = [("criteria", "0002_criterion_ids")]

    operations = [migrations.RunPython(number_criteria, migrations.RunPython.noop)]
