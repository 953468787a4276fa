"""Students' conversations as a sheet, whose first columns the importer reads."""

from django.db.models import QuerySet
from django.http import HttpResponse

from datasets.exporting import responses_download
from datasets.models import Origin
from items.models import Item
from proctor.models import Conversation

_HEADINGS = [
    # Left empty, so that the sheet can be labelled and the importer takes no other column for it.
    "label",
    "student_code",
    "link",
    "started",
    "criteria_version",
    "ending",
    "criteria_met_by_turn",
    "flag",
    "last_question",
    "origin",
    "lineage",
]


def conversations_download(item: Item, conversations: QuerySet[Conversation], extension: str) -> HttpResponse:
    kept = conversations.filter(erased=False).order_by("pk")
    loaded = kept.prefetch_related("turns", "link", "bot__version", "bot__item")
    rows = [(conversation.content(), _cells(conversation)) for conversation in loaded]
    return responses_download(f"{item.title} conversations", extension, _HEADINGS, rows)


def _cells(conversation: Conversation) -> list[str | int]:
    turns = conversation.scored_turns()
    return [
        "",
        conversation.code,
        str(conversation.link),
        conversation.created_at.isoformat(" ", "seconds"),
        conversation.bot.version.number,
        conversation.outcome or conversation.standing.lower(),
        "; ".join(str(turn.met) if turn.verdicts else "unscored" for turn in turns),
        conversation.flag,
        # It has no reply, so it is no part of the response.
        turns[-1].reply if turns else "",
        Origin.CONVERSATION.value,
        str(conversation.lineage),
    ]
