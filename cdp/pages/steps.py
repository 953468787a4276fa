"""An item's steps, and the one thing to do next."""

from dataclasses import dataclass
from typing import NamedTuple

from django.template.defaultfilters import pluralize
from django.urls import reverse

from cdp.accounts.models import User
from criteria.versions import current_version
from datasets.balance import Balance
from datasets.sealing import has_enough_to_seal
from items.models import Item
from proctor.collecting import real_conversations
from proctor.links import assignments_using
from scoring.models import Readiness, Run
from scoring.runs import latest_in_view, working_runs
from scoring.signoff.second_person import signatories_of
from scoring.signoff.standing import Stage, Standing


class Step(NamedTuple):
    key: str
    name: str
    url: str
    state: str
    done: bool


class Action(NamedTuple):
    text: str
    url: str


@dataclass(frozen=True)
class Steps:
    steps: list[Step]
    next_action: Action | None


def steps_of(item: Item, balance: Balance, standing: Standing, viewer: User) -> Steps:
    version = current_version(item)
    run = latest_in_view(working_runs(item))
    stage = standing.stage

    def step(key: str, page: str, state: str, done: bool) -> Step:
        return Step(key, key.capitalize(), reverse(page, args=[item.pk]), state, done)

    count = len(version.criteria) if version else 0
    wording = (
        f"{count} criteri{pluralize(count, 'on,a')}, version {version.number}" if version else "None yet"
    )
    labelled = f"{balance.labelled:,} labelled" if balance.labelled else "None yet"
    result = "Not tested" if run is None else standing.name if run.is_done else run.job.get_state_display()
    conversations = real_conversations(item).count()
    assignments = 0 if conversations else assignments_using(item)
    is_in_use = bool(conversations or assignments)
    use, times = ("conversation", conversations) if conversations else ("open assignment", assignments)

    steps = [
        step("item", "item", item.standard_code or "Written", True),
        step("criteria", "criteria", wording, bool(version)),
        step("responses", "responses", labelled, not balance.missing),
        step("results", "latest_run", result, stage in (Stage.READY, Stage.CONFIRMED, Stage.APPROVED)),
        step(
            "students",
            "conversations" if is_in_use else "try_as_student",
            f"{times:,} {use}{pluralize(times)}" if is_in_use else "None yet",
            is_in_use,
        ),
    ]

    text, page = _next_action(item, balance, run, stage) if version else ("Write the criteria", "criteria")
    if stage == Stage.APPROVAL_FAILING and standing.doubts.live and run and run.is_done:
        text, page = _after_live_alert(standing) or (text, page)
    if page == "approval" and standing.run and item.workspace.needs_second_person:
        signatories = signatories_of(standing.run)
        if viewer in signatories.writers:
            text = f"Ask {signatories.waits_for} to approve"
    if page == "links" and is_in_use:
        # Nothing else tells a creator that a teacher has sent work.
        text, page = (f"Review {balance.unlabelled:,}", "review") if balance.unlabelled else ("", "")
    if page == "workbench" and run:
        return Steps(steps, Action(text, f"{run.get_absolute_url()}#workbench"))
    return Steps(steps, Action(text, reverse(page, args=[item.pk])) if page else None)


def _next_action(item: Item, balance: Balance, run: Run | None, stage: Stage) -> tuple[str, str]:
    """The words and the page of the next thing to do. Both are empty if there is nothing."""
    if stage == Stage.ARCHIVED:
        return "", ""
    if balance.unlabelled and (
        run is None or (balance.missing and stage in (Stage.OUT_OF_DATE, Stage.UNCERTAIN))
    ):
        return f"Review {balance.unlabelled:,}", "review"
    if not balance.can_be_tested:
        return "Add responses", "responses"

    if run is None:
        return "Test the criteria", "runs"
    if not run.is_done:
        return "Open the run", "latest_run"

    if stage == Stage.OUT_OF_DATE and run.readiness == Readiness.READY and has_enough_to_seal(item):
        # Testing again would expose them, and they could then never be sealed.
        return "Seal the new responses", "sealed_set"
    if stage == Stage.UNCERTAIN and balance.missing:
        return "Add more responses", "generate"
    return _BY_STAGE.get(stage, ("", ""))


def _after_live_alert(standing: Standing) -> tuple[str, str] | None:
    """The way from an alert to a new approval. None while the criteria still need improving."""
    assert standing.approval and standing.run
    if standing.changes:
        return "Test again", "runs"
    if standing.run == standing.approval.run:
        return "Read the live disagreements", "live_agreement"
    if not standing.is_refuted_live and standing.run.readiness == Readiness.READY:
        return _BY_STAGE[Stage.CONFIRMED if standing.confirmation else Stage.READY]
    return None


_BY_STAGE = {
    Stage.OUT_OF_DATE: ("Test again", "runs"),
    Stage.NOT_READY: ("Improve the criteria", "workbench"),
    Stage.UNCERTAIN: ("Improve the criteria", "workbench"),
    Stage.READY: ("Confirm on a sealed set", "sealed_set"),
    Stage.CONFIRMED: ("Approve", "approval"),
    Stage.APPROVED: ("Share with students", "links"),
    Stage.APPROVAL_FAILING: ("Improve the criteria", "workbench"),
    Stage.APPROVAL_OUTDATED: ("Test again", "runs"),
}

# The pages within a step: URL name and title.
TABS = {
    "item": [("item", "Overview"), ("item_history", "History")],
    "responses": [
        ("responses", "All"),
        ("import_sheet", "Import"),
        ("generate", "Generate"),
        ("review", "Review"),
        ("duplicates", "Near-duplicates"),
        ("set_health", "Health"),
        ("second_labels", "Second labels"),
    ],
    "results": [
        ("latest_run", "Result"),
        ("evidence", "Evidence"),
        ("runs", "Runs"),
        ("compare", "Compare"),
        ("advice", "Ask a model"),
        ("whose_mistake", "Whose mistake?"),
        ("stability", "Stability"),
        ("other_models", "Other scorers"),
        ("sealed_set", "Sealed set"),
        ("approval", "Approval"),
    ],
    "students": [
        ("try_as_student", "Try as a student"),
        ("links", "Links"),
        ("conversations", "Conversations"),
        ("live_agreement", "Live agreement"),
    ],
}
