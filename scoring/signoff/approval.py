"""Signing an item off."""

from typing import Any

from django.db import transaction

from cdp.accounts.access import require_role
from cdp.accounts.models import User
from cdp.connections.choices import default_model
from cdp.connections.models import ModelRole
from cdp.refusal import Refusal
from datasets.second_labels import human_agreement
from scoring.checks import rewriting, stability
from scoring.engines.scorers import choices_of
from scoring.evidence.counts import counts_to_keep
from scoring.models import Approval, Purpose, Run
from scoring.runs import lock_for_scoring, require_latest
from scoring.signoff.second_person import signatories_of
from scoring.signoff.standing import standing_of


@transaction.atomic
def approve(run: Run, *, reason: str, by: User) -> Approval:
    """Approves the run that the person saw. If that is approved already, they get its approval."""
    require_role(by, run.item.workspace_id)
    item = run.item = lock_for_scoring(run.item)
    require_latest(run)
    standing = standing_of(item)
    if standing.approval and standing.has_nothing_to_approve:
        return standing.approval

    if standing.is_refuted_live:
        raise Refusal(
            "This scorer is below target on live work. Change the criteria or the scorer, and test again.",
            "failing_live",
        )
    # A revealed set changes the working set, but not what it confirmed.
    if standing.changes and not standing.confirmation:
        raise Refusal(f"Test again first: {standing.changes}.", "out_of_date")
    signatories = signatories_of(run)
    if item.workspace.needs_second_person and by in signatories.writers:
        message = (
            f"You wrote these criteria or the item's wording, so {signatories.waits_for} must approve it."
        )
        raise Refusal(message, "needs_second_person")
    # This refuses if students could not be scored by it.
    choices_of(run)
    if not standing.confirmation and not reason:
        message = "This is not confirmed on a sealed set. Say why you are approving it all the same."
        raise Refusal(message, "needs_reason")

    people = {
        "written_by": signatories.written_by,
        "by_second_person": bool(signatories.writers) and by not in signatories.writers,
    }
    return item.approvals.create(
        run=run,
        confirmation=standing.confirmation,
        reason="" if standing.confirmation else reason,
        default_scorer=default_model(ModelRole.SCORER).key,
        evidence=_evidence(run, standing.confirmation) | people,
        approved_by=by,
    )


def _evidence(run: Run, confirmation: Run | None) -> dict[str, Any]:
    """The counts behind the report, as they stand."""
    evidence: dict[str, Any] = {"human_cells": human_agreement(run.item)}
    evidence["checklists"] = {each.purpose: counts_to_keep(each) for each in (run, confirmation) if each}
    if repeats := stability.checks_of(run, Purpose.REPEAT).exclude(readiness="").first():
        scored, split = stability.splits(repeats, run)
        evidence["stability"] = {"scored": scored, "flipped": len(split)}
    if altered := stability.checks_of(run, Purpose.ROBUSTNESS).exclude(readiness="").first():
        evidence["robustness"] = _counted(stability.flips(altered, run))
    if rewritten := stability.checks_of(run, Purpose.REWRITTEN).exclude(readiness="").first():
        evidence["rewritten"] = _counted(stability.flips(rewritten, run, rewriting.variations_for(run)))
        evidence["rewritten_by"] = rewriting.writers_of(rewritten)
    return evidence


def _counted(flips: list[stability.Flips]) -> list[dict[str, Any]]:
    return [
        {"variation": each.variation.value, "scored": each.scored, "flipped": len(each.results)}
        for each in flips
    ]
