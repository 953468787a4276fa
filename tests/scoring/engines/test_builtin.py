import random
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from sklearn.metrics import matthews_corrcoef

from criteria.rubric import Rubric
from datasets.content import Content, FollowUp
from datasets.encoder import encode
from scoring.engines.builtin import learning
from scoring.engines.builtin.scorer import score_all, score_new
from scoring.engines.builtin.wordings import accepted_wordings
from scoring.engines.verdicts import is_complete

pytestmark = pytest.mark.slow

WHOLE = "Explains that you cannot buy part of a ride"
DOWN = "Explains that you round down because the credits run out"
RUBRIC = Rubric("You have 45 credits and a ride costs 6. How many rides can you take?", "7", (WHOLE, DOWN))
GOOD = "You cannot buy part of a ride. So I round down, or the credits run out."

OPENINGS = ["I got 7.5.", "45 / 6 = 7.5.", "I divided first.", "It came to seven and a half."]
ENDINGS = {
    "correct": [GOOD, "Nobody sells half a ride. I went down to 7 as 8 costs too many credits."],
    "partial": ["You cannot buy part of a ride.", "Nobody sells half a ride."],
    "incorrect": ["That is what my calculator said.", "Then I guessed."],
}
ROWS = [
    (Content("7", f"{opening} {ending}"), label)
    for label, endings in ENDINGS.items()
    for opening, ending in product(OPENINGS, endings)
]
_vectors = {}


def embed(texts):
    """The real model, asked about each text only once."""
    new = [text for text in texts if text not in _vectors]
    _vectors.update(zip(new, encode("sentence-transformers/all-MiniLM-L6-v2", new), strict=True))
    return np.array([_vectors[text] for text in texts])


def score(rows, rubric=RUBRIC):
    return score_all(rubric, [content for content, _ in rows], [label for _, label in rows], embed)


def outcomes(rows, rubric=RUBRIC):
    return [is_complete(response.verdicts) for response in score(rows, rubric).responses]


def verdict(criterion, text, guidance=""):
    rubric = replace(RUBRIC, criteria=(criterion,), guidance=guidance)
    return score([(Content("", text), "")], rubric).responses[0].verdicts[0]


def shuffled_rows(seed):
    generator = random.Random(seed)
    words = " ".join(content.explanation for content, _ in ROWS).split()
    texts = [" ".join(generator.choices(words, k=8)) for _ in range(40)]
    return [(Content("", text), generator.choice(["correct", "incorrect"])) for text in texts]


def retyped(content):
    return Content(
        content.initial_answer, f"  {content.explanation.upper().replace(' ', ',  ')}!", content.follow_ups
    )


def test_labels_teach_what_vague_criteria_leave_out():
    vague = replace(RUBRIC, criteria=("Shows good understanding",))
    scores = score(ROWS, vague)
    assert scores.fit
    assert outcomes(ROWS, vague) == [label == "correct" for _, label in ROWS]
    assert not any(response.by_criteria_alone for response in scores.responses)
    assert "like those labelled correct" in scores.responses[0].verdicts[0]["reason"]


def test_a_rejection_by_the_labels_falls_on_the_weakest_criterion_and_says_so():
    rows = [(content, "incorrect" if label == "correct" else "correct") for content, label in ROWS]
    response = score(rows).responses[0]
    assert response.by_criteria_alone
    [unmet] = [each for each in response.verdicts if not each["met"]]
    assert "falls short of those labelled correct" in unmet["reason"]


@pytest.mark.parametrize("rows", [ROWS[:4] + ROWS[8:], ROWS[:8], (ROWS[:1] + ROWS[-1:]) * 10])
def test_too_few_different_labelled_responses_leave_the_criteria_to_decide(rows):
    scores = score(rows)
    assert scores.fit is None
    assert outcomes(rows) == [response.by_criteria_alone for response in scores.responses]


def test_the_criteria_alone_ignore_labels_and_other_responses():
    together = [response.by_criteria_alone for response in score(ROWS).responses]
    assert together == [outcomes([(content, "")])[0] for content, _ in ROWS]


def test_each_criterion_quotes_its_own_sentence():
    whole, down = score([(Content("7", GOOD), "")]).responses[0].verdicts
    assert (whole["quote"], whole["met"]) == ("You cannot buy part of a ride.", True)
    assert (down["quote"], down["met"]) == ("So I round down, or the credits run out.", True)


def test_an_unmet_criterion_names_what_is_missing():
    whole, down = score([(Content("7", "Credits cannot buy part of a ride."), "")]).responses[0].verdicts
    assert whole["met"] and not down["met"]
    assert "nothing like “round”, “down”" in down["reason"]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("You round up because the credits run out", "“up”"),
        ("I didn't round down, credits run out", "“not round”"),
    ],
)
def test_saying_the_opposite_is_not_credited(text, said):
    result = verdict(DOWN, text)
    assert not result["met"]
    assert said in result["reason"]


def test_an_opposite_used_for_something_else_is_no_contradiction():
    assert verdict(DOWN, "I round to 7 because the credits run out, and my money is used up")["met"]


@pytest.mark.parametrize(
    ("criterion", "guidance", "met"),
    [
        ("Mentions discreteness", "", False),
        ('Mentions discreteness (for example "tickets come in whole numbers")', "", True),
        ("Mentions discreteness OR that tickets come in whole numbers", "", True),
        ("Mentions discreteness", 'Also accept "tickets come in whole numbers".', True),
        ("Mentions discreteness", 'Do not accept "tickets come in whole numbers".', False),
        ("Mentions discreteness. Saying tickets come in whole numbers is not enough.", "", False),
    ],
)
def test_examples_and_alternatives_widen_a_criterion_and_refusals_do_not(criterion, guidance, met):
    assert verdict(criterion, "Tickets only come in whole numbers.", guidance)["met"] is met


def test_a_more_precise_criterion_turns_away_a_thin_answer():
    assert verdict("Mentions rounding", "I did some rounding.")["met"]
    assert not verdict(DOWN, "I did some rounding.")["met"]


def test_guidance_goes_to_the_criterion_it_names_or_else_the_closest():
    guidance = (
        'Criterion 2: accept "eight is too dear".\n'
        "Saying that 48 > 45 meets the second criterion.\n"
        'Accept any spelling. Allow "half a ride is not sold".'
    )
    assert accepted_wordings(replace(RUBRIC, guidance=guidance), embed) == [
        ["you cannot buy part of a ride", "half a ride is not sold"],
        ["you round down because the credits run out", "eight is too dear", "48 > 45"],
    ]


def test_the_students_replies_count_and_proctorbots_questions_do_not():
    asked = Content("7", "I divided.", (FollowUp(GOOD, "Maybe."),))
    replied = Content("7", "I divided.", (FollowUp("Can you say more?", GOOD),))
    assert outcomes([*ROWS, (asked, ""), (replied, "")])[-2:] == [False, True]


def test_evidence_is_found_deep_in_a_very_long_response():
    padding = " ".join(f"My friend number {number} likes popcorn." for number in range(250))
    assert outcomes([(Content("7", f"{padding} {GOOD} {padding}"), "")]) == [True]


@pytest.mark.parametrize("text", ["", " \n", "?!", "🙂", "the", "x" * 5000, "½ ≤ İ\r\n<b>ﬁve</b>; 半分"])
def test_odd_text_is_incomplete_and_never_misquoted(text):
    verdicts = score([*ROWS, (Content("", text), "incorrect")]).responses[-1].verdicts
    assert not is_complete(verdicts)
    assert all(each["quote"] in text and each["reason"] for each in verdicts)


def test_no_responses_give_no_scores():
    assert score([]).responses == []


def test_row_order_changes_nothing():
    rows = shuffled_rows(0)
    assert score(rows[::-1]).responses[::-1] == score(rows).responses


def test_unlabelled_responses_change_no_other_score():
    rows = shuffled_rows(1)
    assert score(rows + [(content, "") for content, _ in ROWS]).responses[:40] == score(rows).responses


def test_a_response_scores_as_if_it_and_its_duplicates_had_no_label():
    rows = shuffled_rows(2)
    for at, (content, label) in enumerate(rows[:12]):
        others = rows[:at] + rows[at + 1 :]
        unseen = outcomes([(content, ""), (retyped(content), ""), *others])[:2]
        assert outcomes([(content, label), (retyped(content), label), *others])[:2] == unseen
        assert outcomes([(content, ""), (retyped(content), label), *others])[:2] == unseen


def test_meaningless_labels_with_duplicates_score_near_zero():
    truth, predicted = [], []
    for seed in range(20):
        rows = shuffled_rows(seed)
        rows += [(retyped(content), label) for content, label in rows]
        truth += [label == "correct" for _, label in rows]
        predicted += outcomes(rows)
    assert abs(matthews_corrcoef(truth, predicted)) < 0.15


def test_it_still_learns_with_more_labels_than_landmarks(monkeypatch):
    monkeypatch.setattr(learning, "LANDMARKS", 12)
    vague = replace(RUBRIC, criteria=("Shows good understanding",))
    assert matthews_corrcoef([label == "correct" for _, label in ROWS], outcomes(ROWS, vague)) > 0.7


@pytest.mark.parametrize("text", [GOOD, ROWS[0][0].explanation, "Half a ride is not sold.", "idk", "..."])
def test_one_response_scored_by_a_kept_lesson_gets_what_a_run_would_give_it(text):
    content = Content("7" if text.strip(".") else "", text)
    in_a_run = score([*ROWS, (content, "")]).responses[-1]
    assert score_new(RUBRIC, [content], score(ROWS).fit, embed) == [in_a_run]


def test_an_altered_response_can_be_scored_without_what_its_original_taught():
    original, altered = ROWS[0][0], Content("7", ROWS[0][0].explanation + " Please.")
    without = score([(altered, ""), *ROWS[1:]]).responses[0]
    for label in ("correct", "incorrect"):
        fit = score([(original, label), *ROWS[1:]]).fit
        assert score_new(RUBRIC, [altered], fit, embed, unseen=[original]) == [without]


def test_a_criterion_that_opens_with_a_refusal_does_not_accept_its_example():
    criterion = (
        'Rounding alone is not enough (e.g. "I rounded down"). Must explain that a ride cannot be split.'
    )
    assert not verdict(criterion, "I rounded down")["met"]
