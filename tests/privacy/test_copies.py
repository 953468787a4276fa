import pytest

from cdp.privacy.copies import find_copies
from criteria.rubric import Rubric
from critique.lab.cases import add_cases, case_of
from critique.scene import Scene
from datasets.content import Content, FollowUp
from datasets.models import Origin
from datasets.responses import add_responses

STORY = "My uncle Zebedee runs the funfair and says that rides are never split"


def said(*turns, answer="7"):
    return Content(answer, turns[0], [FollowUp("Why?", turn) for turn in turns[1:]])


@pytest.mark.parametrize(
    ("original", "copy"),
    [
        (said("I live in Hauptstrasse"), said("i live in  HAUPTSTRAßE")),
        (said("I find five"), said("I ﬁnd ﬁve")),
        (said("Élodie m’a aidée"), said("éLODIE M’A AIDÉE")),
        (said("我用了除法"), said("我用了除法")),
        (said('I put "7" in \\( x \\) then\tnine'), said('I put "7" in \\( x \\)\nthen nine')),
        (said("???"), said("???")),
        (said("", answer="Seven rides"), said("", answer="seven RIDES")),
        (said("I guessed"), said("", "I guessed")),
        (said("I guessed", "Then I checked"), said("I guessed")),
        (said("I guessed", STORY), said("No idea", f"She said: {STORY.upper()}!", answer="8")),
    ],
)
def test_a_copy_is_found_however_its_letters_are_stored(item, original, copy):
    contents = [original, copy, said("Something else")]
    first, second, _ = add_responses(item, [(each, "") for each in contents], origin=Origin.IMPORTED, by=None)
    scene = Scene(Rubric("A problem", "7", ("A criterion",), ""), copy)
    add_cases(item.workspace, [case_of(scene, "Go on", item=item, conversation=1)])

    found = find_copies(item.workspace, first.lineage).guessed
    assert {each.lineage for each in found} == {second.lineage, item.workspace.cases.get().lineage}
