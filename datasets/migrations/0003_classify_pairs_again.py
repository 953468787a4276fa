from typing import Any

from django.db import migrations

from datasets.content import Content, FollowUp
from datasets.similarity.kinds import kind_of


def classify_pairs_again(apps: Any, schema_editor: Any) -> None:
    """Gives each stored pair the kind that it would get today. Decisions to keep both stand."""
    pairs = apps.get_model("datasets", "Pair").objects.using(schema_editor.connection.alias)

    changed = []
    for pair in pairs.select_related("first", "second").iterator():
        kind = kind_of(content_of(pair.first), content_of(pair.second))
        if kind != pair.kind:
            changed.append(pairs.model(pk=pair.pk, kind=kind))

    pairs.bulk_update(changed, ["kind"], batch_size=500)


def content_of(response: Any) -> Content:
    follow_ups = tuple(map(FollowUp._make, response.follow_ups))
    return Content(response.initial_answer, response.explanation, follow_ups)


class Migration(migrations.Migration):
    dependencies = [("datasets", "0002_close_pairs")]

    operations = [migrations.RunPython(classify_pairs_again, migrations.RunPython.noop)]
