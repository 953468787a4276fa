from typing import Any

from django.db import migrations
from django.db.models import F

ARRIVALS = {"imported": "imported", "generated": "generated", "conversation": "collected"}


def begin_each_history(apps: Any, schema_editor: Any) -> None:
    """Gives each item to its creator, and notes when its responses came. Who added them was never stored."""
    database = schema_editor.connection.alias
    items = apps.get_model("items", "Item").objects.using(database)
    events = apps.get_model("items", "Event").objects.using(database)
    responses = apps.get_model("datasets", "Response")._base_manager.using(database).order_by("pk")
    items.update(owner=F("created_by"))

    arrivals: dict[tuple, Any] = {}
    for pk, item_id, origin, at in responses.values_list("pk", "item", "origin", "created_at").iterator():
        deed = ARRIVALS.get(origin, "added")
        key = (item_id, deed, at.date(), at.hour)
        if key not in arrivals:
            arrivals[key] = events.model(item_id=item_id, deed=deed, at=at)
        arrivals[key].response_ids.append(pk)

    archived = items.exclude(archived_at=None).values_list("pk", "archived_at")
    archivings = [events.model(item_id=pk, deed="archived", at=at) for pk, at in archived]
    events.bulk_create([*arrivals.values(), *archivings], batch_size=500)


class Migration(migrations.Migration):
    dependencies = [("items", "0003_owners_tags_comments_and_events"), ("datasets", "0001_initial")]

    operations = [migrations.RunPython(begin_each_history, migrations.RunPython.noop)]
