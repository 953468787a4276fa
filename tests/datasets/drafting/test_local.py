import asyncio
from itertools import count

import pytest

from cdp.local.tasks import Written
from criteria.rubric import Rubric
from datasets.content import Content
from datasets.drafting import local
from datasets.drafting.briefs import plan_briefs
from datasets.drafting.local import LocalDrafter, idea_in, usable_text

CRITERIA = ("Says that the groups are equal.", "Says that no apple is left over.")
RUBRIC = Rubric("Four friends share 12 apples. How many does each get?", "3", CRITERIA)
EXAMPLE = Content("3 each", "I made four equal groups and there were three apples in every group.")


class ScriptedModel:
    """Gives each reply in turn, and keeps the prompts that it was shown."""

    def __init__(self, replies):
        self.replies = iter(replies)
        self.shown = ""

    async def run_local(self, prompt):
        self.shown += "".join(prompt.parts)
        return Written(next(self.replies), is_whole=True)


@pytest.fixture
def draft(monkeypatch):
    monkeypatch.setattr(local, "write", lambda prompt, **options: prompt)

    def draft(label, replies=None, *, lacks=0, show_criteria=True, examples=(EXAMPLE,)):
        model = ScriptedModel(replies or (f"this is sentence {number}" for number in count(1)))
        [brief] = plan_briefs({label: 1}, {}, lacks=lacks, seed=1)
        drafter = LocalDrafter(model, RUBRIC, show_criteria=show_criteria)
        return asyncio.run(drafter.draft(brief, examples)), model.shown

    return draft


@pytest.mark.parametrize(
    ("label", "options", "ideas"),
    [
        ("correct", {}, [True, True]),
        ("partial", {"lacks": 1}, [False, True]),
        ("partial", {"lacks": 2}, [True, False]),
        ("incorrect", {}, [False, False]),
        ("correct", {"show_criteria": False}, [False, False]),
    ],
)
def test_the_model_sees_only_the_ideas_that_a_draft_should_hold(draft, label, options, ideas):
    _, shown = draft(label, **options)
    assert [criterion in shown for criterion in CRITERIA] == ideas
    assert (EXAMPLE.explanation in shown) == (RUBRIC.problem in shown) == (not any(ideas))


def test_a_partial_draft_has_as_many_sentences_as_a_correct_one(draft):
    expected = Content("3 each", "this is sentence 1. this is sentence 2")
    assert draft("partial")[0] == draft("correct")[0] == expected


def test_a_copy_is_written_again_and_in_the_end_given_up(draft):
    assert draft("incorrect", [EXAMPLE.explanation, "I took four away"])[0].explanation == "I took four away"
    assert draft("incorrect", [EXAMPLE.explanation] * local.TRIES)[0] is None


def test_an_imitation_fails_if_its_examples_have_gone(draft):
    assert draft("incorrect", examples=()) == (None, "")


def test_an_idea_leaves_out_the_criterions_example_and_what_falls_short():
    criterion = 'Says why (for example, "3 (each) is fair."). It may be drawn. Only dividing is not enough.'
    assert idea_in(criterion) == "Says why. It may be drawn."


def test_a_line_that_was_cut_short_ends_at_its_last_whole_sentence_or_clause():
    assert usable_text(Written("I got 3. It is fair. Not 2.5 as", False), []) == "I got 3. It is fair."
    assert usable_text(Written("i shared them out, and then i", False), []) == "i shared them out"


@pytest.mark.parametrize(
    ("line", "is_whole"),
    [
        (" ", True),
        ("It is 3", True),
        ("I shared them out between the", False),
        ("I got 3 and I got 3 and I got 3", True),
        ("i made 4 equal groups and there were three apples in each group", True),
        ("There were three apples in every group!", True),
    ],
)
def test_scraps_loops_and_copies_are_refused(line, is_whole):
    assert usable_text(Written(line, is_whole), [EXAMPLE.explanation]) == ""
