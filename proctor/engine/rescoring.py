"""Scoring again the conversations whose last turn could not be scored at the time."""

from collections.abc import Coroutine, Iterator
from dataclasses import replace

from django.db import transaction
from django.db.models import Count, Exists, OuterRef, QuerySet
from django.utils import timezone

from cdp.accounts.access import require_role
from cdp.accounts.models import User
from cdp.connections.choices import LOCAL, ModelChoice, connections_in_use, from_pins, local_model_is_on
from cdp.connections.dependents import Dependent
from cdp.connections.spending import room_of
from cdp.jobs.control import create_job, refuse_while_unfinished
from cdp.jobs.models import Job, Unit
from cdp.jobs.work import ModelWork
from cdp.refusal import Refusal
from datasets.content import Content
from items.editing import lock
from items.models import Item
from proctor.collecting import ended, real_conversations
from proctor.conversations import lock_turn, record_score
from proctor.engine.local_distress import reads_as_distress
from proctor.engine.proctorbot import callable_models
from proctor.models import Bot, Conversation, Turn
from scoring.engines.scorers import Scorer, Setup
from scoring.engines.verdicts import Flag, Scored

KIND = "rescoring"


def unscored_turns(item: Item) -> QuerySet[Turn]:
    return last_turns_unscored(real_conversations(item))


def last_turns_unscored(conversations: QuerySet[Conversation]) -> QuerySet[Turn]:
    later = Turn.objects.filter(conversation=OuterRef("conversation"), number__gt=OuterRef("number"))
    return Turn.objects.filter(~Exists(later), conversation__in=ended(conversations), verdicts__isnull=True)


def unscored_conversations() -> Iterator[Dependent]:
    """Lists the conversations that could not be rescored if their models went."""
    turns = last_turns_unscored(Conversation.with_classes.filter(link__isnull=False)).order_by()
    for pins, count in turns.values_list("conversation__bot__scorer_pins").annotate(Count("pk")):
        yield Dependent("unscored conversation", pins, count)


def current_job(item: Item) -> Job | None:
    """The rescoring that would hold up another, or else the latest."""
    jobs = item.jobs.filter(kind=KIND).defer("spec").order_by("pk")
    return jobs.filter(state__in=Job.UNFINISHED).last() or jobs.last()


@transaction.atomic
def start_rescoring(item: Item, *, by: User) -> list[str]:
    """Starts one job, which scores each conversation as it was pinned. Returns why any are left out."""
    require_role(by, item.workspace_id)
    lock(item)
    refuse_while_unfinished(item.jobs.filter(kind=KIND), "Rescoring")

    bots = list(Bot.objects.filter(conversations__turns__in=unscored_turns(item)).distinct())
    if not bots:
        raise Refusal("No conversation is waiting to be scored.", "nothing_to_do")
    connections = connections_in_use([pin for bot in bots for pin in bot.scorer_pins])
    room = room_of(item.workspace_id)

    turn_ids: list[int] = []
    choices: set[ModelChoice] = set()
    calls = 0
    left_out = []
    for bot in bots:
        ids = list(unscored_turns(item).filter(conversation__bot=bot).values_list("pk", flat=True))
        try:
            members = callable_models(bot.scorer_pins, connections, room)
        except Refusal as cause:
            left_out.append(f"Left unscored: {len(ids):,}. {cause}")
            continue
        turn_ids += ids
        choices.update(members)
        if bot.uses_local_model and local_model_is_on():
            # It reads for distress, whichever model scores.
            choices.add(LOCAL)
        calls += len(ids) * len(members)

    if turn_ids:
        # Otherwise a worker might pay for the same turns by itself.
        Turn.objects.filter(pk__in=turn_ids).update(rescore_at=None)
        positions = range(len(turn_ids))
        create_job(KIND, item, positions, choices=list(choices), calls=calls, spec={"turns": turn_ids}, by=by)
    return left_out


class RescoringWork(ModelWork):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.scorers: dict[Bot, Scorer] = {}
        self.is_behind_another = False

    @property
    def wait_cause(self) -> str:
        return "Waiting for another rescoring's calls." if self.is_behind_another else super().wait_cause

    def may_claim(self) -> bool:
        """Waits for any cancelled rescoring, which may have calls in flight for the same conversations."""
        assert self.job.item
        lock(self.job.item)
        others = self.job.item.jobs.filter(kind=KIND).exclude(pk=self.job.pk)
        self.is_behind_another = Unit.objects.filter(job__in=others, leased_until__gt=timezone.now()).exists()
        return not self.is_behind_another

    def tasks(self, positions: list[int]) -> dict[int, Coroutine]:
        return {position: self._task(self._turn(position)) for position in positions}

    def store(self, results: dict[int, Scored | None]) -> set[int]:
        failed = set()
        for position, scored in results.items():
            lock_turn(self.job.spec["turns"][position])
            turn = self._turn(position)
            if scored and _awaits_score(turn):
                record_score(turn, scored)
                if scored.verdicts is None:
                    failed.add(position)
        return failed

    def _task(self, turn: Turn) -> Coroutine:
        if not _awaits_score(turn):
            return _nothing()
        bot = turn.conversation.bot
        if bot not in self.scorers:
            self.scorers[bot] = Setup.stored_in(bot, from_pins(bot.scorer_pins)).scorer(bot.tested_in)
        return self._score(bot, turn.conversation.content())

    async def _score(self, bot: Bot, content: Content) -> Scored:
        scored = await self.scorers[bot].score(self.caller, content)
        reads_for_distress = bot.uses_local_model and LOCAL in self.choices
        if reads_for_distress and await reads_as_distress(self.caller, content, bot.only_scores):
            return replace(scored, flag=Flag.DISTRESS.value)
        return scored

    def _turn(self, position: int) -> Turn:
        return Turn.objects.select_related("conversation__bot").get(pk=self.job.spec["turns"][position])


def _awaits_score(turn: Turn) -> bool:
    """Whether a turn is still unscored, not erased, and the last that its student said."""
    return turn.verdicts is None and not turn.conversation.erased and turn == turn.conversation.turns.last()


async def _nothing() -> None:
    return None
