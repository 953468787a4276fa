from typing import Any

from django.db import migrations


def note_earlier_edits(apps: Any, schema_editor: Any) -> None:
    responses = apps.get_model("datasets", "Response")._base_manager.using(schema_editor.connection.alias)
    responses.filter(edition__gt=1).update(edited_here=True)


class Migration(migrations.Migration):
    dependencies = [("datasets", "0007_note_edits_made_here")]

    operations = [migrations.RunPython(note_earlier_edits, migrations.RunPython.noop)]
