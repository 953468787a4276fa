"""A student's words in a form that can be compared, and the search for them in a workspace."""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from uuid import UUID

from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast

from cdp.accounts.models import Workspace
from datasets.models import Response
from proctor.models import Conversation, Turn
from scoring.models import Result

# Two students seldom write the same text of this many characters by chance.
DISTINCTIVE = 40


@dataclass(frozen=True)
class Wording:
    """A student's answer and turns, without case or spacing."""

    answer: str
    turns: tuple[str, ...]

    @classmethod
    def of(cls, answer: str, turns: list[str]) -> "Wording":
        said = tuple(filter(None, map(_plain, turns)))
        return cls(_plain(answer), said or (_plain(answer),))

    @classmethod
    def of_response(cls, answer: str, explanation: str, follow_ups: list[list[str]]) -> "Wording":
        return cls.of(answer, [explanation, *(reply for _, reply in follow_ups)])

    @property
    def distinctive_turns(self) -> list[str]:
        return [turn for turn in self.turns if len(turn) >= DISTINCTIVE]

    def shared_with(self, other: "Wording") -> int:
        """The characters in common, if one is the other or an earlier stage of it. Otherwise 0."""
        # A sheet may have been imported without its column of answers.
        if self.answer and other.answer and self.answer != other.answer:
            return 0
        shorter, longer = sorted([self.turns, other.turns], key=len)
        return sum(map(len, shorter)) if longer[: len(shorter)] == shorter else 0

    def is_quoted_in(self, other: "Wording") -> bool:
        return any(mine in theirs for mine in self.distinctive_turns for theirs in other.turns)


class _Sieve:
    """Rules most rows out by their text as it is stored, which is far quicker than decoding each."""

    def __init__(self, wordings: Collection[Wording]) -> None:
        # A row that shares a wording has its first turn, and one that quotes it has a distinctive turn.
        turns = {turn for wording in wordings for turn in (wording.turns[0], *wording.distinctive_turns)}
        # A long word is the likeliest to be missing.
        self.words_by_turn = [sorted(re.findall(r"\w+", turn), key=len, reverse=True) for turn in turns]

    def passes(self, stored: str) -> bool:
        """Whether the text, which may be JSON, might hold every word of one of those turns."""
        # JSON may spell any letter as an escape.
        if "\\u" in stored:
            return True

        # Loops, as `any` and `all` take twice as long here.
        folded = stored.casefold()
        for words in self.words_by_turn:
            for word in words:
                if word not in folded:
                    break
            else:
                return True
        return False


def wordings_near(workspace: Workspace, wordings: Collection[Wording]) -> Iterator[tuple[UUID, Wording]]:
    """Every stored wording that shares or quotes one of these, and a few others, each with its lineage."""
    sieve = _Sieve(wordings)
    responses = Response.with_sealed.filter(item__workspace=workspace, erased=False)
    yield from _in_responses(responses, "lineage", sieve)

    # A copy that was edited after a run still has its first text in that run.
    edited = Result.with_sealed.filter(response__in=responses.filter(edition__gt=1), variation="")
    yield from _in_responses(edited, "response__lineage", sieve)

    yield from _in_cases(workspace, sieve)
    yield from _in_conversations(workspace, sieve)


def _in_responses(rows: QuerySet, lineage_field: str, sieve: _Sieve) -> Iterator[tuple[UUID, Wording]]:
    columns = _undecoded(lineage_field), "initial_answer", "explanation", _undecoded("follow_ups")
    for lineage, answer, explanation, follow_ups in rows.order_by().values_list(*columns).iterator():
        if sieve.passes(answer + explanation + follow_ups):
            yield UUID(lineage), Wording.of_response(answer, explanation, json.loads(follow_ups))


def _in_cases(workspace: Workspace, sieve: _Sieve) -> Iterator[tuple[UUID, Wording]]:
    columns = _undecoded("lineage"), "initial_answer", _undecoded("history")
    for lineage, answer, history in workspace.cases.filter(erased=False).values_list(*columns).iterator():
        if sieve.passes(answer + history):
            turns = [line["text"] for line in json.loads(history) if line["role"] == "student"]
            yield UUID(lineage), Wording.of(answer, turns)


def _in_conversations(workspace: Workspace, sieve: _Sieve) -> Iterator[tuple[UUID, Wording]]:
    conversations = Conversation.with_classes.filter(bot__item__workspace=workspace, erased=False)
    turns = defaultdict(list)
    for pk, text in Turn.objects.filter(conversation__in=conversations).values_list("conversation", "text"):
        turns[pk].append(text)

    for pk, lineage, answer in conversations.values_list("pk", _undecoded("lineage"), "initial_answer"):
        if sieve.passes(answer + "".join(turns[pk])):
            yield UUID(lineage), Wording.of(answer, turns[pk])


def _undecoded(field: str) -> Cast:
    return Cast(field, TextField())


def _plain(text: str) -> str:
    return " ".join(text.casefold().split())
