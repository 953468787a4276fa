"""A draft that was sent unchanged had the same key as the sent reply, so only one of them could be a case."""

import hashlib
import json

from django.apps.registry import Apps
from django.db import migrations


def rekey_drafts(apps: Apps, schema_editor: object) -> None:
    for case in apps.get_model("critique", "Case").objects.filter(source="real-draft", erased=False):
        rubric = case.frozen_rubric
        words = " ".join(rubric["criteria"]).split()
        # PostgreSQL does not keep the order of a JSON object's keys.
        history = [{"role": line["role"], "text": line["text"]} for line in case.history]
        parts = [case.conversation_key, words, rubric["problem"], history, case.reply, "real-draft"]
        case.key = hashlib.blake2b(json.dumps(parts).encode(), digest_size=16).hexdigest()
        case.save(update_fields=["key"])


class Migration(migrations.Migration):
    dependencies = [("critique", "0001_initial")]
    operations = [migrations.RunPython(rekey_drafts, migrations.RunPython.noop)]
