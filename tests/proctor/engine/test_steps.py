from importlib import import_module

import pytest
from django.apps import apps

from proctor.models import Turn
from tests.proctor.scripts import CLEAN, LEAK, SUBTLE_LEAK, critique, models
from tests.proctor.test_conversations import Student


@pytest.mark.parametrize(
    ("script", "codes"),
    [
        (models(CLEAN), ["draft", "critic", "guard"]),
        (models(SUBTLE_LEAK), ["draft", "critic", "replacement", "critic_on_replacement", "guard"]),
        (models(LEAK, lambda reply: critique(False)), ["draft", "critic", "guard", "neutral"]),
    ],
)
def test_steps_stored_with_only_a_name_get_the_codes_that_new_ones_have(link, provider, script, codes):
    provider.script = script
    steps = Student(link).say("I divided").steps
    assert [step["code"] for step in steps] == codes

    Turn.objects.update(steps=[{key: step[key] for key in ("name", "text", "passed")} for step in steps])
    import_module("proctor.migrations.0009_give_each_step_a_code").give_codes(apps, None)
    assert Turn.objects.get().steps == steps
