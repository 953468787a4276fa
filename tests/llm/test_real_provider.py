"""The client against a real server, which may charge for these few calls. They run only if it is named:

CDP_TEST_BASE_URL=https://api.openai.com/v1 CDP_TEST_API_KEY=… CDP_TEST_MODEL=gpt-6-luna \\
    pytest tests/llm/test_real_provider.py
"""

import os

import pytest

from cdp.connections import keys
from cdp.connections.choices import ModelChoice
from cdp.connections.models import Connection
from cdp.connections.probe import probe
from cdp.llm.providers import provider_for_url
from proctor.engine import answering
from proctor.links import make_link
from scoring.results.tally import Tally
from tests.factories import fill, run_now

URL = os.environ.get("CDP_TEST_BASE_URL", "").rstrip("/")
MODEL = os.environ.get("CDP_TEST_MODEL", "")

pytestmark = [
    pytest.mark.skipif(not (URL and MODEL), reason="Set CDP_TEST_BASE_URL and CDP_TEST_MODEL."),
    pytest.mark.enable_socket,
    pytest.mark.slow,
]


@pytest.fixture
def real(db):
    connection = Connection.objects.create(
        name="Real",
        provider=provider_for_url(URL),
        base_url=URL,
        encrypted_key=keys.encrypt(os.environ.get("CDP_TEST_API_KEY", ""), URL),
        model_names=[MODEL],
    )
    return ModelChoice(connection, MODEL)


def test_the_connection_passes_its_test(real):
    (finding,) = probe(real.connection)
    assert finding.works, finding.message


def test_a_run_scores_every_response_and_counts_its_tokens(item, real):
    fill(item, 1)
    run = run_now(item, real)
    assert run.job.is_done, run.job.cause
    assert Tally(run).scored == run.job.units.count() > 0
    assert run.job.input_tokens and run.job.output_tokens


def test_a_students_turn_is_scored_and_answered(item, owner, real, settings):
    settings.TURN_SECONDS = 120
    link = make_link(item, days=1, most_turns=4, by=owner, name="Class", most_conversations=1)
    conversation = link.conversations.create(bot=link.bot, initial_answer="7")
    turn = conversation.turns.create(number=1, text="I guessed.")
    answering.answer(turn.pk)
    turn.refresh_from_db()
    assert turn.verdicts and turn.reply
    assert any(step["code"] == "draft" and step["text"] for step in turn.steps)
