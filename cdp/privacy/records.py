"""Conversations, responses and hint cases in one shape, as the Erase page lists them."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from uuid import UUID

from django.db.models import QuerySet
from django.template.defaultfilters import pluralize
from django.utils.text import get_text_list

from cdp.accounts.models import Workspace
from critique.models import Case
from datasets.models import Response
from proctor.models import Conversation


@dataclass(frozen=True)
class Record:
    CONVERSATION = "conversation"
    RESPONSE = "response"
    SEALED = "sealed response"
    CASE = "hint case"

    kind: str
    pk: int
    lineage: UUID
    # The item or problem that it belongs to, and how it got there.
    place: str
    origin: str
    # Both are empty for a sealed response.
    answer: str
    turns: list[str]
    reply: str = ""


def records_of(workspace: Workspace, lineages: Collection[UUID]) -> list[Record]:
    """Every record of these lineages that is not yet erased."""
    conversations = in_lineages(Conversation.with_classes.filter(bot__item__workspace=workspace), lineages)
    conversations = conversations.select_related("link").prefetch_related("bot__item", "turns")
    responses = in_lineages(Response.with_sealed.filter(item__workspace=workspace), lineages)
    return [
        *map(_of_conversation, conversations),
        *map(_of_response, responses.prefetch_related("item")),
        *map(_of_case, in_lineages(workspace.cases.all(), lineages)),
    ]


def in_lineages(rows: QuerySet, lineages: Collection[UUID]) -> QuerySet:
    """Those of these rows that have one of the lineages and are not yet erased, oldest first."""
    # Given the lineages beside the workspace, SQLite would read the whole workspace.
    ids = rows.model._base_manager.filter(lineage__in=lineages).values("pk")
    return rows.filter(pk__in=ids, erased=False).order_by("pk")


def counted(records: Iterable[Record]) -> str:
    """Counts the records in words, as in "1 conversation and 2 responses"."""
    counts = Counter(record.kind for record in records)
    return str(
        get_text_list([f"{count:,} {kind}{pluralize(count)}" for kind, count in counts.items()], "and")
    )


def _of_conversation(conversation: Conversation) -> Record:
    origin = [str(conversation.link or "A trial"), conversation.code]
    return Record(
        kind=Record.CONVERSATION,
        pk=conversation.pk,
        lineage=conversation.lineage,
        place=conversation.bot.item.title,
        origin=", ".join(filter(None, origin)),
        answer=conversation.initial_answer,
        turns=[turn.text for turn in conversation.turns.all()],
    )


def _of_response(response: Response) -> Record:
    removed = ", removed" if response.archived_at else ""
    return Record(
        kind=Record.SEALED if response.sealed else Record.RESPONSE,
        pk=response.pk,
        lineage=response.lineage,
        place=response.item.title,
        origin=f"{response.get_origin_display()}, {response.created_at:%d %b %Y}{removed}",
        answer="" if response.sealed else response.initial_answer,
        turns=[] if response.sealed else response.content.student_turns,
    )


def _of_case(case: Case) -> Record:
    return Record(
        kind=Record.CASE,
        pk=case.pk,
        lineage=case.lineage,
        place=case.title,
        origin=case.get_source_display(),
        answer=case.initial_answer,
        turns=case.scene.said_by("student"),
        reply=case.reply,
    )
