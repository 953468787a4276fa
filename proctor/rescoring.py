"""Scoring again the conversations whose last turn could not be scored at the time."""

from collections.abc import Coroutine

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from cdp.accounts.models import User
from cdp.jobs.control import create_job
from cdp.jobs.models import Job
from cdp.jobs.work import ModelWork
from cdp.refusal import Refusal
from items.editing import lock
from items.models import Item
from proctor.bots import setup_of
from proctor.collecting import ended, real_conversations
from proctor.conversations import record_score
from proctor.models import Bot, Turn
from scoring.llm_scorer import Scored
from scoring.scorers import scorer_for


def unscored_turns(item: Item) -> QuerySet[Turn]:
    later = Turn.objects.filter(conversation=OuterRef("conversation"), number__gt=OuterRef("number"))
    return Turn.objects.filter(
        ~Exists(later), conversation__in=ended(real_conversations(item)), verdicts__isnull=True
    )


@transaction.atomic
def start_rescoring(item: Item, *, by: User) -> list[str]:
    """Each conversation is scored as it was pinned. Returns why any could not be."""
    lock(item)
    if item.jobs.filter(kind="rescoring", state__in=Job.ACTIVE).exists():
        return []
    refusals = []
    for bot in Bot.objects.filter(conversations__turns__in=unscored_turns(item)).distinct():
        ids = list(unscored_turns(item).filter(conversation__bot=bot).values_list("pk", flat=True))
        try:
            members = setup_of(bot).members
        except Refusal:
            refusals.append(f"{len(ids):,} stay unscored: the model is gone ({bot}).")
            continue
        spec, calls = {"bot": bot.pk, "turns": ids}, len(ids) * len(members)
        create_job("rescoring", item, range(len(ids)), choices=members, calls=calls, spec=spec, by=by)
    return refusals


class RescoringWork(ModelWork):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        bot = Bot.objects.get(pk=job.spec["bot"])
        self.scorer = scorer_for(setup_of(bot), bot.tested_in)

    def tasks(self, positions: list[int]) -> dict[int, Coroutine]:
        return {at: self.scorer.score(self.caller, self._turn(at).conversation.content()) for at in positions}

    def store(self, results: dict[int, Scored]) -> set[int]:
        for position, scored in results.items():
            turn = self._turn(position)
            if not turn.conversation.erased and turn == turn.conversation.turns.last():
                record_score(turn, scored)
        return {position for position, scored in results.items() if scored.verdicts is None}

    def _turn(self, position: int) -> Turn:
        return Turn.objects.select_related("conversation__bot").get(pk=self.job.spec["turns"][position])
