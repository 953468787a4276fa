from django.http import HttpResponse

from datasets.exporting import responses_download
from items.models import Item
from proctor.collecting import real_conversations
from proctor.models import Conversation, Turn

_HEADINGS = ["student_code", "link", "started", "criteria_version", "ending", "criteria_met_by_turn", "flag"]


def conversations_download(item: Item, extension: str) -> HttpResponse:
    kept = real_conversations(item).filter(erased=False)
    rows = []
    for conversation in kept.prefetch_related("turns", "link", "bot__version").order_by("pk"):
        if turns := list(conversation.turns.all()):
            rows.append((conversation.content(), _cells(conversation, turns)))
    return responses_download(f"{item.title} conversations", extension, _HEADINGS, rows)


def _cells(conversation: Conversation, turns: list[Turn]) -> list[str | int]:
    return [
        conversation.code,
        str(conversation.link),
        conversation.created_at.isoformat(" ", "seconds"),
        conversation.bot.version.number,
        conversation.outcome or conversation.standing.lower(),
        "; ".join(str(turn.met) if turn.verdicts else "unscored" for turn in turns),
        conversation.flag,
    ]
