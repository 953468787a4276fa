"""The digests that release 0.2.0 stored.

If one changes, stored verdicts are paid for again, confirmations stop counting or cases are added twice.
Mend the code, not the digest.
"""

from dataclasses import asdict, dataclass

import pytest

from cdp.connections.choices import ModelChoice
from cdp.connections.models import Connection
from criteria.rubric import Rubric
from critique.lab.cases import case_of, guess_conversation
from critique.scene import Scene
from datasets.content import Content, FollowUp
from items.models import Item
from scoring.engines.scorers import Setup
from scoring.runs import data_key

RUBRIC = Rubric(
    problem="How many rides fit in 39 credits?",
    answer="7",
    criteria=("Rides are whole.", "One more costs £5 too much."),
    guidance="Accept “round down”.",
    figure_description="A price list.",
)
CONTENT = Content("7", "Eight  rides cost £40.", (FollowUp("Why?", "8 × 5 = 40"),))
SERVER = Connection(provider="compatible", base_url="http://127.0.0.1:8000/v1")


@pytest.mark.parametrize(
    ("choices", "key"),
    [
        ([ModelChoice(SERVER, "a")], "8cb5fb17ae1169b7922c83578d8be94a"),
        ([ModelChoice(SERVER, name) for name in "abc"], "2f6569a1157b4aa01522e40b8542a960"),
        ([ModelChoice()], "06607681ac717e5124844fe87186beba"),
    ],
    ids=["model", "panel", "built-in"],
)
def test_a_setup_keeps_its_key(settings, choices, key):
    settings.EMBEDDING_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
    assert Setup.of(None, RUBRIC, choices).key == key


def test_a_new_field_of_the_rubric_changes_the_key_only_when_it_is_used():
    @dataclass(frozen=True)
    class LaterRubric(Rubric):
        audience: str = "pupils"

    def key_of(rubric):
        return Setup.of(None, rubric, [ModelChoice(SERVER, "a")]).key

    assert key_of(LaterRubric(**asdict(RUBRIC))) == key_of(RUBRIC)
    assert key_of(LaterRubric(**asdict(RUBRIC), audience="adults")) != key_of(RUBRIC)


def test_a_response_keeps_its_text_key_and_fingerprint():
    assert CONTENT.text_key == "81e31698d6bc2568b93fe812c71d72b3"
    assert CONTENT.fingerprint == "c841c945c58ba099ccc1eee05ca4ba76"


def test_labelled_responses_keep_their_data_key():
    labelled = [(CONTENT.text_key, "correct"), (Content("8", "I guessed").text_key, "incorrect")]
    assert data_key(labelled) == "d6eeae332fe524da93fe70b8fdb0a191"


def test_a_case_from_a_sheet_keeps_its_keys():
    scene = Scene(RUBRIC, CONTENT)
    case = case_of(scene, "What next?", item=None, conversation=guess_conversation(scene))
    assert case.key == "cf4fe5451e57c59f0d59756656a03d2f"
    assert case.conversation_key == "137fed2ad4ca503fee492dc36121266c"
    assert case.topic == "e8516088360e71bdebf312bbb9011364"


def test_a_case_about_an_item_keeps_its_keys():
    scene = Scene(RUBRIC, CONTENT)
    case = case_of(
        scene, "What next?", item=Item(pk=3, title="Rides"), conversation=["real", 5], copy="draft"
    )
    assert case.key == "dce11c0787822b0a3f023fd89eb42e2c"
    assert case.conversation_key == "f353d2c478bf6134f99c47b1c0568cd9"
    assert case.topic == "c3585b60b755fb13e6e65a16d20f1230"
