"""What to try next, read from a run's own counts with no model."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from django.template.defaultfilters import pluralize
from django.urls import reverse

from datasets.content import CORRECT, PARTIAL
from datasets.models import Response
from scoring.models import Run
from scoring.results.tally import Group, Tally

QUOTED_WORDS = 7
_WORD = re.compile(r"\w+")


class Tip(NamedTuple):
    finding: str
    try_this: str
    # The results filter, or the page, that shows the evidence.
    shows: str = ""
    url: str = ""


def advise(tally: Tally) -> list[Tip]:
    """The tips for a run, with the commoner kind of error first."""
    if tally.unscored:
        return []
    lenient = list(_too_lenient(tally))
    strict = list(_too_strict(tally))
    errors = lenient + strict if tally.confusion.fp >= tally.confusion.fn else strict + lenient
    return [*_quotations(tally.run), *errors, *_never_deciding(tally)]


def find_quotations(run: Run) -> list[tuple[int, int]]:
    """Criteria that share a long run of words with one test response. Common phrasing is no quotation."""
    rubric = run.rubric
    wanted = {
        phrase: number
        for number, text in enumerate([rubric.guidance, *rubric.criteria])
        for phrase in _phrases(text) - _phrases(rubric.problem)
    }

    said_by: dict[tuple[str, ...], list[int]] = {}
    rows = run.results.filter(is_repeat=False).values_list("response", "explanation", "follow_ups")
    for response_id, explanation, follow_ups in rows if wanted else []:
        for phrase in _phrases(" ".join([explanation, *(reply for _, reply in follow_ups)])) & wanted.keys():
            said_by.setdefault(phrase, []).append(response_id)
    return sorted(
        {wanted[phrase]: ids[0] for phrase, ids in sorted(said_by.items()) if len(ids) == 1}.items()
    )


def _phrases(text: str) -> set[tuple[str, ...]]:
    words = _WORD.findall(text.casefold())
    return set(zip(*(words[start:] for start in range(QUOTED_WORDS)), strict=False))


def _quotations(run: Run) -> Iterator[Tip]:
    shown = Response.objects.filter(pk__in=[response_id for _, response_id in run.quotations], erased=False)
    shown_ids = set(shown.values_list("pk", flat=True))
    for number, response_id in run.quotations:
        if response_id not in shown_ids:
            continue
        source = f"Criterion {number}" if number else "The guidance"
        yield Tip(
            f"{source} shares a whole phrase with a test response.",
            "Use an example of your own: one taken from the test makes the test look better than it is.",
            url=reverse("response", args=[response_id]),
        )


def _too_lenient(tally: Tally) -> Iterator[Tip]:
    accepted = tally.confusion.fp
    if not accepted:
        return
    others = [group for group in tally.counted if group.label != CORRECT]
    # Every criterion is met in a wrong acceptance, so the culprit is the one that holds the fewest back.
    met = {number: _size(others, number, met=True) for number in _numbers(tally)}
    number = max(met, key=met.__getitem__)
    yield Tip(
        f"Criterion {number} is the likeliest to let wrong responses through: "
        f"{met[number]:,} of the {tally.confusion.others:,} that are not correct meet it.",
        "Say what the student must state explicitly, and add what is not enough.",
        "fp",
    )

    partial = tally.among_partial.fp
    if partial * 3 >= accepted * 2:
        yield Tip(
            f"Partial responses are the trouble: {partial:,} of the {accepted:,} wrongly accepted.",
            "Read what they leave out, and make that idea a criterion of its own.",
            f"{PARTIAL}-accepted",
        )


def _too_strict(tally: Tally) -> Iterator[Tip]:
    if not (rejected := tally.confusion.fn):
        return
    correct = [group for group in tally.counted if group.label == CORRECT]
    unmet = {number: _size(correct, number, met=False) for number in _numbers(tally)}
    number = max(unmet, key=unmet.__getitem__)
    yield Tip(
        f"Criterion {number} is unmet in {unmet[number]:,} of the {rejected:,} correct "
        f"response{pluralize(rejected, ' that was,s that were')} rejected.",
        "If they say it in other words, list those as accepted alternatives in the guidance.",
        f"fn-{number}",
    )


def _never_deciding(tally: Tally) -> Iterator[Tip]:
    deciding = {group.unmet for group in tally.counted}
    if len(_numbers(tally)) > 1 and tally.counted:
        for number in _numbers(tally):
            if number not in deciding:
                yield Tip(
                    f"Criterion {number} never decides a result: no response fails on it alone.",
                    "Add near misses that lack only this idea, or drop it if another criterion covers it.",
                    url=reverse("generate", args=[tally.run.item_id]),
                )


def _numbers(tally: Tally) -> list[str]:
    return [str(number) for number in range(1, len(tally.run.rubric.criteria) + 1)]


def _size(groups: list[Group], number: str, *, met: bool) -> int:
    return sum(group.size for group in groups if (number not in group.unmet) == met)
