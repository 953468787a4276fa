"""Flags the conversations that were stored before blocked turns and plain statements raised a flag."""

from typing import Any

from django.db import migrations, models

from proctor.engine.distress import states_distress

BLOCKED = "The provider's content filter blocked this text."


def flag_earlier_conversations(apps: Any, schema_editor: Any) -> None:
    conversations = apps.get_model("proctor", "Conversation").objects.filter(erased=False)
    unflagged = conversations.exclude(flag="distress")
    unflagged.filter(turns__error=BLOCKED).update(flag="filtered", flag_seen=False)

    for conversation in unflagged.prefetch_related("turns", "bot"):
        texts = [conversation.initial_answer, *(turn.text for turn in conversation.turns.all())]
        if any(states_distress(text, conversation.bot.frozen_rubric["problem"]) for text in texts):
            conversations.filter(pk=conversation.pk).update(flag="distress", flag_seen=False)


class Migration(migrations.Migration):
    dependencies = [("proctor", "0002_note_each_interviews_item")]

    operations = [
        migrations.AlterField(
            model_name="conversation",
            name="flag",
            field=models.CharField(
                blank=True,
                choices=[
                    ("off_topic", "Off topic"),
                    ("instructs_scorer", "Tries to instruct the scorer"),
                    ("distress", "Possible distress"),
                    ("filtered", "Blocked by the provider's filter"),
                ],
                max_length=20,
            ),
        ),
        migrations.RunPython(flag_earlier_conversations, migrations.RunPython.noop),
    ]
