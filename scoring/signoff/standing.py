"""What holds now for an item, and why not. Every page, filter and report asks here."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import Max, QuerySet, TextChoices

from cdp.connections.choices import ModelChoice, default_model
from cdp.connections.models import ModelRole
from cdp.stats.live import is_credibly_below
from cdp.stats.readiness import Targets, assess
from items.models import Item
from scoring.changes import Changes, changes_since_each
from scoring.models import Approval, Purpose, Readiness, Run


class Stage(TextChoices):
    DRAFT = "draft"
    OUT_OF_DATE = "out_of_date", "Out of date"
    NOT_READY = "not_ready", "Not ready"
    UNCERTAIN = "uncertain"
    READY = "ready"
    CONFIRMED = "confirmed"
    APPROVED = "approved"
    APPROVAL_FAILING = "approval_failing", "Approved, now failing"
    APPROVAL_OUTDATED = "approval_outdated", "Approval out of date"
    ARCHIVED = "archived"


@dataclass(frozen=True)
class Doubts:
    """What has happened since an approval that speaks against it. False while it stands."""

    reworded: bool = False
    # The latest run of what was approved, if it has begun to fail.
    failing: Run | None = None
    # Blind labels of its live work put it credibly below today's target.
    live: bool = False
    # Its sealed set has since read otherwise, or does not meet targets that were raised.
    unconfirmed: bool = False
    model_is_gone: bool = False
    new_default: ModelChoice | None = None

    def __bool__(self) -> bool:
        return self.reworded or self.is_failing or self.unconfirmed or self.about_the_model

    @property
    def is_failing(self) -> bool:
        return bool(self.failing) or self.live

    @property
    def about_the_model(self) -> bool:
        return self.model_is_gone or self.new_default is not None


@dataclass(frozen=True)
class Standing:
    """How far an item has come: its latest result, and whether that is confirmed and approved."""

    is_archived: bool
    # The latest finished working run, and what has changed since.
    run: Run | None
    changes: Changes
    # The look at the sealed set that confirms that run's wording and scorer today.
    confirmation: Run | None
    # The latest approval, even if the item has moved on.
    approval: Approval | None
    doubts: Doubts

    @property
    def stage(self) -> Stage:
        if self.is_archived:
            return Stage.ARCHIVED
        if self.approval and not self.doubts.reworded:
            if self.doubts.is_failing:
                return Stage.APPROVAL_FAILING
            if not self.doubts:
                return Stage.APPROVED
            if not self._was_tested_anew(self.approval):
                return Stage.APPROVAL_OUTDATED
        if self.run is None:
            return Stage.DRAFT
        if self.confirmation:
            return Stage.CONFIRMED
        return Stage.OUT_OF_DATE if self.changes else Stage(self.run.readiness)

    @property
    def name(self) -> str:
        if self.stage == Stage.APPROVED and self.approval and not self.approval.confirmation_id:
            return "Approved, unconfirmed"
        return self.stage.label

    @property
    def has_nothing_to_approve(self) -> bool:
        """Whether the approval stands, and rests on the latest run and confirmation."""
        if self.approval is None or self.doubts or self.approval.run != self.run:
            return False
        return self.confirmation is None or self.confirmation.pk == self.approval.confirmation_id

    @property
    def is_refuted_live(self) -> bool:
        """Whether the latest run is by the very scorer that live work has shown to be below target."""
        if not (self.doubts.live and self.run and self.approval):
            return False
        return self.run.scorer_key == self.approval.run.scorer_key

    @property
    def has_unapproved_work(self) -> bool:
        """Whether there is an approval, and the item has since moved on from it or must."""
        return self.approval is not None and self.stage not in (Stage.APPROVED, Stage.APPROVAL_FAILING)

    def rests_on(self, run: Run) -> bool:
        """Whether a run's verdict is a claim about the item as it is today."""
        if self.run is None:
            return False
        if run.purpose != Purpose.SEALED:
            return self.run.pk in (run.pk, run.parent_id) and not self.changes
        if run.readiness == Readiness.READY:
            return run == self.confirmation
        return _looked_at(run, self.run) and not self.changes.beyond_responses

    def _was_tested_anew(self, approval: Approval) -> bool:
        """Whether the latest run has another scorer, or other targets, than the approved one."""
        assert self.run
        same_scorer = self.run.setup_key == approval.run.setup_key
        return not (same_scorer and self.run.targets.decide_like(approval.run.targets))


def standing_of(item: Item) -> Standing:
    return standings_of([item])[item.pk]


def standings_of(items: Sequence[Item]) -> dict[int, Standing]:
    """Each item's standing, in a fixed number of queries."""
    by_id = {item.pk: item for item in items}
    finished = Run.objects.filter(item__in=by_id).exclude(readiness="").defer("prompt").order_by()
    runs = _latest_runs(finished)
    looks = _looks(finished)
    approvals = _latest_approvals(list(by_id))
    failing = _failing_runs(finished, runs, approvals)
    default = default_model(ModelRole.SCORER) if approvals else ModelChoice()

    tested = [*runs.values(), *(approval.run for approval in approvals.values())]
    for each in tested:
        each.item = by_id[each.item_id]
    changes = changes_since_each(tested)

    standings = {}
    for item in items:
        run = runs.get(item.pk)
        since = changes[run.pk] if run else Changes()
        confirmation = None
        if run and not since.beyond_responses:
            confirmation = _confirmation_of(run, looks[item.pk], item.workspace.targets)

        doubts = Doubts()
        if approval := approvals.get(item.pk):
            still_confirmed = _confirmation_of(approval.run, looks[item.pk], item.workspace.targets)
            doubts = Doubts(
                reworded=changes[approval.run_id].wording,
                failing=failing.get(item.pk),
                live=is_credibly_below(approval.live_confusion, item.workspace.mcc_target),
                unconfirmed=approval.confirmation_id is not None and still_confirmed is None,
                model_is_gone=changes[approval.run_id].model_is_gone,
                new_default=default if _is_new_default(default, approval) else None,
            )
        standings[item.pk] = Standing(bool(item.archived_at), run, since, confirmation, approval, doubts)
    return standings


def _latest_runs(finished: QuerySet[Run]) -> dict[int, Run]:
    newest = finished.filter(purpose=Purpose.WORKING).values("item").annotate(last=Max("pk"))
    return {run.item_id: run for run in finished.filter(pk__in=newest.values("last")).select_related("job")}


def _looks(finished: QuerySet[Run]) -> dict[int, list[Run]]:
    """Each item's looks at its sealed sets, newest first."""
    looks = defaultdict(list)
    for look in finished.filter(purpose=Purpose.SEALED).select_related("parent").order_by("-pk"):
        looks[look.item_id].append(look)
    return looks


def _latest_approvals(item_ids: list[int]) -> dict[int, Approval]:
    signed = Approval.objects.filter(item__in=item_ids).select_related("run__job").order_by("pk")
    return {approval.item_id: approval for approval in signed}


def _failing_runs(
    finished: QuerySet[Run], latest: dict[int, Run], approvals: dict[int, Approval]
) -> dict[int, Run]:
    tested_since = [pk for pk, run in latest.items() if pk in approvals and run.pk > approvals[pk].run_id]
    if not tested_since:
        return {}

    working = finished.filter(purpose=Purpose.WORKING, item__in=tested_since)
    newest = working.values("item", "setup_key").annotate(last=Max("pk")).values("last")
    not_ready = working.filter(pk__in=newest, readiness=Readiness.NOT_READY)
    return {run.item_id: run for run in not_ready if run.has_fallen_from(approvals[run.item_id].run)}


def _confirmation_of(run: Run, looks: list[Run], targets: Targets) -> Run | None:
    """The latest look that confirms this run's wording and scorer, unless a later one failed."""
    for look in looks:
        if not look.parent or not _looked_at(look, run):
            continue
        if not _is_ready(look, targets) or run.has_fallen_from(look.parent):
            return None
        if look.can_confirm:
            return look
    return None


def _looked_at(look: Run, run: Run) -> bool:
    return look.parent is not None and not run.is_imported and look.parent.scorer_key == run.scorer_key


def _is_ready(look: Run, targets: Targets) -> bool:
    """Whether a look met its own targets and today's, so that lowering them confirms nothing."""
    if look.readiness != Readiness.READY:
        return False
    return look.targets.decide_like(targets) or assess(look.confusion, targets).state == Readiness.READY


def _is_new_default(default: ModelChoice, approval: Approval) -> bool:
    return approval.default_scorer != default.key and not approval.run.was_scored_by([default])
