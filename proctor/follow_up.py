"""What a creator does with conversations afterwards: rescore them, label them, export them."""

from collections.abc import Coroutine

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.http import HttpResponse
from django.utils import timezone

from cdp.accounts.models import User
from cdp.jobs.control import create_job
from cdp.jobs.models import Job
from cdp.jobs.work import ModelWork
from datasets.exporting import responses_download
from datasets.models import Origin, Response
from datasets.responses import add_responses
from items.editing import lock
from items.models import Item
from proctor.bots import setup_of
from proctor.conversations import content_of, record_score
from proctor.models import IDLE, Bot, Conversation, Turn
from scoring.llm_scorer import Scored
from scoring.scorers import scorer_for


def real_conversations(item: Item) -> QuerySet[Conversation]:
    return Conversation.objects.filter(bot__item=item, link__isnull=False)


def ended(conversations: QuerySet[Conversation]) -> QuerySet[Conversation]:
    """Finished or abandoned, with something said."""
    is_over = ~Q(outcome="") | Q(active_at__lt=timezone.now() - IDLE)
    return conversations.filter(
        is_over, Exists(Turn.objects.filter(conversation=OuterRef("pk"))), erased=False
    )


def unscored_turns(item: Item) -> QuerySet[Turn]:
    later = Turn.objects.filter(conversation=OuterRef("conversation"), number__gt=OuterRef("number"))
    return Turn.objects.filter(
        ~Exists(later), conversation__in=ended(real_conversations(item)), verdicts__isnull=True
    )


def not_yet_queued(item: Item) -> QuerySet[Conversation]:
    queued = Response.with_sealed.filter(item=item, lineage=OuterRef("lineage"))
    return ended(real_conversations(item)).filter(~Exists(queued))


@transaction.atomic
def send_to_queue(item: Item) -> int:
    """They arrive with no label and no verdict, so that the person's label is their own."""
    lock(item)
    waiting = list(not_yet_queued(item).prefetch_related("turns").order_by("pk"))
    # Their text and verdicts can be read on the conversation's own page, so they can never be sealed.
    unlabelled = [(content_of(each, list(each.turns.all())), "") for each in waiting]
    responses = add_responses(item, unlabelled, origin=Origin.CONVERSATION, by=None, exposed=True)
    for response, conversation in zip(responses, waiting, strict=True):
        response.lineage = conversation.lineage
    Response.with_sealed.bulk_update(responses, ["lineage"], batch_size=500)
    return len(responses)


@transaction.atomic
def start_rescoring(item: Item, *, by: User) -> None:
    """Each conversation is scored as it was pinned."""
    lock(item)
    if item.jobs.filter(kind="rescoring", state__in=Job.ACTIVE).exists():
        return
    for bot in Bot.objects.filter(conversations__turns__in=unscored_turns(item)).distinct():
        ids = list(unscored_turns(item).filter(conversation__bot=bot).values_list("pk", flat=True))
        members, spec = setup_of(bot).members, {"bot": bot.pk, "turns": ids}
        create_job(
            "rescoring",
            item,
            range(len(ids)),
            choices=members,
            calls=len(ids) * len(members),
            spec=spec,
            by=by,
        )


class RescoringWork(ModelWork):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        bot = Bot.objects.get(pk=job.spec["bot"])
        self.scorer = scorer_for(setup_of(bot), bot.tested_in)

    def tasks(self, positions: list[int]) -> dict[int, Coroutine]:
        return {
            position: self.scorer.score(self.caller, content_of(talk, list(talk.turns.all())))
            for position in positions
            for talk in [self._turn(position).conversation]
        }

    def store(self, results: dict[int, Scored]) -> set[int]:
        for position, scored in results.items():
            turn = self._turn(position)
            if not turn.conversation.erased and turn == turn.conversation.turns.last():
                record_score(turn, scored)
        return {position for position, scored in results.items() if scored.verdicts is None}

    def _turn(self, position: int) -> Turn:
        return Turn.objects.select_related("conversation__bot").get(pk=self.job.spec["turns"][position])


def conversations_download(item: Item, extension: str) -> HttpResponse:
    kept = real_conversations(item).filter(erased=False)
    rows = []
    for talk in kept.prefetch_related("turns", "link", "bot__version").order_by("pk"):
        if turns := list(talk.turns.all()):
            met = "; ".join(str(turn.met) if turn.verdicts else "unscored" for turn in turns)
            about = [
                talk.code,
                str(talk.link),
                talk.created_at.isoformat(" ", "seconds"),
                talk.bot.version.number,
            ]
            rows.append(
                (content_of(talk, turns), [*about, talk.outcome or talk.standing.lower(), met, talk.flag])
            )
    headings = [
        "student_code",
        "link",
        "started",
        "criteria_version",
        "ending",
        "criteria_met_by_turn",
        "flag",
    ]
    return responses_download(f"{item.title} conversations", extension, headings, rows)
