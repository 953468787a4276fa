import pytest

from cdp.local.opening import ModelUnavailable
from criteria.rubric import Rubric
from datasets.content import Content
from datasets.drafting.briefs import plan_briefs
from datasets.drafting.local import draft_locally, usable_explanation

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
RUBRIC = Rubric("Four friends share 12 apples. How many does each get?", "3", ())
EXAMPLES = {
    1: Content("3 each", "I made four equal groups and there were three apples in every group."),
    2: Content("8", "I took 4 away from 12 because sharing makes it smaller."),
}
BRIEFS = plan_briefs({"correct": 2, "partial": 1, "incorrect": 1}, {"correct": [1], "incorrect": [2]}, seed=1)


@pytest.mark.slow
def test_each_brief_gets_a_new_draft_that_its_neighbours_do_not_affect():
    drafts = draft_locally(MODEL, RUBRIC, BRIEFS, EXAMPLES)
    assert [draft.initial_answer for draft in drafts] == ["3 each", "3 each", "3", "8"]
    assert len({content.explanation for content in [*drafts, *EXAMPLES.values()]}) == 6
    assert draft_locally(MODEL, RUBRIC, BRIEFS[-1:], EXAMPLES) == drafts[-1:]


@pytest.mark.slow
def test_a_missing_model_is_named_in_the_error(tmp_path):
    with pytest.raises(ModelUnavailable, match="absent"):
        draft_locally(str(tmp_path / "absent"), RUBRIC, BRIEFS, EXAMPLES)


def test_a_line_that_was_cut_short_ends_at_its_last_whole_sentence_or_clause():
    assert usable_explanation(" I got 3. It is fair. Not 2.5 as", True, []) == "I got 3. It is fair."
    assert usable_explanation("i shared them out, and then i", True, []) == "i shared them out"


@pytest.mark.parametrize(
    ("line", "cut_short"),
    [
        (" ", False),
        ("It is 3", False),
        ("I shared them out between the", True),
        ("I got 3 and I got 3 and I got 3", False),
        ("i made 4 equal groups and there were three apples in each group", False),
        ("There were three apples in every group!", False),
    ],
)
def test_scraps_loops_and_copies_are_refused(line, cut_short):
    assert usable_explanation(line, cut_short, [EXAMPLES[1].explanation]) is None
