"""Taking an erased student's words out of the comments that quote them."""

import re
from collections.abc import Collection, Iterator
from uuid import UUID

from cdp.accounts.models import Workspace
from cdp.privacy.copies import FEWEST_QUOTED_WORDS, QUOTED_WORDS
from cdp.privacy.records import records_of
from criteria.models import Version
from datasets.models import Response
from items.models import Comment
from scoring.models import Result

ERASED = "[erased]"
_WORD = re.compile(r"\w+")

Phrase = tuple[str, ...]


def erase_quotations(workspace: Workspace, lineages: Collection[UUID]) -> None:
    """Blanks each phrase of these students in the workspace's comments, and leaves the rest of each comment.

    A phrase of the item's own problem or criteria is not the student's, so it stays.
    """
    comments = Comment.objects.filter(item__workspace=workspace).exclude(text="")
    if not comments.exists():
        return
    said = {phrase for turn in _turns(workspace, lineages) for phrase in _phrases_of(turn)}

    for pk, text in list(comments.values_list("pk", "text")):
        if quoted := said & _runs_in(text).keys():
            # Read again under a lock, since its writer may be removing it.
            comment = Comment.objects.select_for_update().get(pk=pk)
            comment.text = _without(comment.text, quoted - _runs_in(_own_wording(comment)).keys())
            comment.save(update_fields=["text"])


def _turns(workspace: Workspace, lineages: Collection[UUID]) -> Iterator[str]:
    for record in records_of(workspace, lineages):
        yield from record.turns

    # A response may have been quoted before it was sealed, or before an edit that only a run remembers.
    responses = Response.with_sealed.filter(item__workspace=workspace, lineage__in=lineages)
    edited = Result.with_sealed.filter(response__in=responses.filter(edition__gt=1), variation="")
    for stored in [*responses.filter(sealed=True), *edited]:
        yield from stored.content.student_turns


def _phrases_of(turn: str) -> list[Phrase]:
    """Every six words in a row, or the whole of a shorter turn."""
    length = min(len(_WORD.findall(turn)), QUOTED_WORDS)
    return [phrase for phrase in _runs_in(turn) if len(phrase) == length]


def _runs_in(text: str) -> dict[Phrase, list[range]]:
    """Every three to six words in a row, without case or punctuation, and the characters that they cover."""
    matches = list(_WORD.finditer(text))
    words = tuple(match[0].casefold() for match in matches)

    runs: dict[Phrase, list[range]] = {}
    for length in range(FEWEST_QUOTED_WORDS, QUOTED_WORDS + 1):
        for start in range(len(words) - length + 1):
            covered = range(matches[start].start(), matches[start + length - 1].end())
            runs.setdefault(words[start : start + length], []).append(covered)
    return runs


def _own_wording(comment: Comment) -> str:
    versions = Version.objects.filter(item=comment.item_id).values_list("criteria", flat=True)
    return " ".join([comment.item.problem, *(criterion for criteria in versions for criterion in criteria)])


def _without(text: str, phrases: set[Phrase]) -> str:
    runs = _runs_in(text)
    hidden = {place for phrase in phrases for covered in runs.get(phrase, []) for place in covered}
    # A comment never holds a NUL, so one can stand for each hidden character.
    marked = "".join("\0" if place in hidden else character for place, character in enumerate(text))
    return re.sub("\0+", ERASED, marked)
