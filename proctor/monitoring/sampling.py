"""Drawing samples of live work, by the clock or on request, and closing them."""

import random
from collections.abc import Collection
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Exists, F, Max, Min, OuterRef, QuerySet
from django.utils import timezone

from cdp.accounts.access import require_role
from cdp.accounts.models import Role, User, Workspace
from cdp.rating.models import Card
from cdp.rating.queues import open_round
from cdp.rating.settling import close
from cdp.refusal import Refusal
from items.models import Item
from proctor.models import Conversation, Turn
from proctor.monitoring.labelling import ACCEPTED, REJECTED, LiveLabels, waiting_cards
from proctor.monitoring.live_work import LOOKS_BACK, LiveWork
from proctor.monitoring.models import LiveSample, SamplingPlan
from proctor.monitoring.plans import plan_of, raters_of
from scoring.engines.verdicts import is_complete
from scoring.models import Approval

EVERY = timedelta(days=7)
# Drawn in the middle of a lesson, a first sample would hold only the quickest students.
FIRST_AFTER = timedelta(days=1)
# In a workspace. Further items take their turn as these are labelled or lapse.
MOST_OPEN = 5


def open_samples() -> QuerySet[LiveSample]:
    return LiveSample.objects.filter(round__is_open=True).select_related("round", "approval__item")


def current_approvals() -> QuerySet[Approval]:
    """The latest approval of each item that is in use."""
    later = Approval.objects.filter(item=OuterRef("item"), pk__gt=OuterRef("pk"))
    return Approval.objects.filter(~Exists(later), item__archived_at=None).select_related("item", "run")


def due_at(work: LiveWork) -> datetime | None:
    """When this work is to be sampled. None if there is nothing to draw."""
    oldest = work.drawable().aggregate(oldest=Min("active_at"))["oldest"]
    if oldest is None:
        return None
    first_chance = oldest + FIRST_AFTER
    return max(first_chance, work.last_sample.drawn_at + EVERY) if work.last_sample else first_chance


def tend_samples() -> None:
    """Closes the samples that are over, and draws those that are due. Safe to do twice at once."""
    for workspace in Workspace.objects.filter(pk__in=Approval.objects.values("item__workspace")):
        _tend_open_samples(workspace)
        if plan_of(workspace).is_on:
            _draw_those_due(workspace)


@transaction.atomic
def draw_now(item: Item, *, by: User) -> LiveSample:
    """Draws the item's next sample early. If one is being labelled, that is returned instead."""
    require_role(by, item.workspace_id)
    _tend_open_samples(item.workspace)
    if waiting := open_samples().filter(approval__item=item).first():
        return waiting

    plan = plan_of(item.workspace)
    if not plan.is_on:
        raise Refusal("Live samples are switched off in this workspace, so nothing was drawn.", "off")
    approval = current_approvals().filter(item=item).first()
    if approval is None:
        raise Refusal("Only an approved item that is not archived has live samples.", "not_approved")

    sample = _draw(approval, plan)
    if sample is None:
        raise Refusal("There is no new live work to draw from, so nothing was drawn.", "nothing_to_sample")
    return sample


@transaction.atomic
def close_sample(item: Item, round_id: int, *, by: User) -> LiveSample:
    """Stops waiting for a sample's labels, and counts those that it has."""
    require_role(by, item.workspace_id)
    sample = LiveSample.objects.filter(approval__item=item, round=round_id).first()
    if sample is None:
        raise Refusal("This item has no such sample, so nothing was closed.", "no_sample")

    close(sample.round, warned_of=0, by=by)
    sample.refresh_from_db()
    return sample


@transaction.atomic
def save_plan(
    workspace: Workspace, *, is_on: bool, weekly_size: int, raters: Collection[User], by: User
) -> None:
    """Stores the plan. Open samples go to its raters at once, or are closed if it is off."""
    require_role(by, workspace.pk, Role.ADMIN)
    workspace.lock()

    plan, _ = SamplingPlan.objects.update_or_create(
        workspace=workspace, defaults={"is_on": is_on, "weekly_size": weekly_size}
    )
    plan.raters.set(raters)
    _tend_open_samples(workspace)


@transaction.atomic
def _tend_open_samples(workspace: Workspace) -> None:
    """Locks the workspace, closes each sample that is over, and gives the rest to today's raters."""
    workspace.lock()
    plan = plan_of(workspace)
    raters = raters_of(plan)

    for sample in open_samples().filter(round__workspace=workspace):
        is_wanted = plan.is_on and current_approvals().filter(pk=sample.approval_id).exists()
        if is_wanted and timezone.now() < sample.closes_at and waiting_cards(sample.round).exists():
            sample.round.raters.set(raters)
        else:
            close(sample.round, warned_of=0, by=None)


def _draw_those_due(workspace: Workspace) -> None:
    """Takes the items with recent work in turn, starting with the one that has waited longest."""
    now = timezone.now()
    recent = Conversation.with_classes.filter(
        bot__item=OuterRef("item"), link__isnull=False, active_at__gt=now - LOOKS_BACK
    )
    in_use = current_approvals().filter(Exists(recent), item__workspace=workspace)
    rested = in_use.exclude(live_samples__drawn_at__gt=now - EVERY)
    in_turn = rested.alias(last=Max("live_samples__drawn_at")).order_by(F("last").asc(nulls_first=True), "pk")

    for approval in in_turn:
        if not _has_room(workspace):
            return
        # Asked first without the lock, since on SQLite students would wait for it.
        if _is_due(approval):
            _draw_if_still_due(workspace, approval)


@transaction.atomic
def _draw_if_still_due(workspace: Workspace, approval: Approval) -> None:
    workspace.lock()
    plan = plan_of(workspace)
    is_current = current_approvals().filter(pk=approval.pk).exists()
    if plan.is_on and is_current and _has_room(workspace) and _is_due(approval):
        _draw(approval, plan)


def _has_room(workspace: Workspace) -> bool:
    return open_samples().filter(round__workspace=workspace).count() < MOST_OPEN


def _is_due(approval: Approval) -> bool:
    if open_samples().filter(approval__item=approval.item_id).exists():
        return False
    now = timezone.now()
    due = due_at(LiveWork(approval, now))
    return due is not None and due <= now


def _draw(approval: Approval, plan: SamplingPlan) -> LiveSample | None:
    """Gives every conversation the same chance, so that no label needs a weight."""
    now = timezone.now()
    work = LiveWork(approval, now)
    ids = list(work.drawable().values_list("pk", flat=True))
    cards = _cards_for(random.sample(ids, min(plan.weekly_size, len(ids))))
    if not cards:
        return None

    counts = work.counts()
    round_ = open_round(
        cards,
        raters_of(plan),
        workspace_id=plan.workspace_id,
        kind=LiveLabels.name,
        source_id=approval.item_id,
        title=f"Live sample: {approval.item.title}",
        created_by_id=approval.approved_by_id,
    )
    return approval.live_samples.create(round=round_, drawn_at=now, size=len(cards), **counts._asdict())


def _cards_for(conversation_ids: list[int]) -> list[Card]:
    """A card for one scored turn of each conversation, picked at random.

    A conversation stops when it is accepted, so its whole length would tell a rater the verdict.
    """
    theirs = Turn.objects.filter(conversation__in=conversation_ids)
    turns = list(theirs.values_list("conversation", "pk", "verdicts"))
    random.shuffle(turns)
    one_each = {conversation: (pk, verdicts) for conversation, pk, verdicts in turns if verdicts}
    return [
        Card(target_id=pk, earlier_label=ACCEPTED if is_complete(verdicts) else REJECTED)
        for pk, verdicts in one_each.values()
    ]
