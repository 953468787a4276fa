"""Signing an item off, and telling when an approval no longer holds."""

from typing import Any

from django.db import transaction

from cdp.accounts.models import User
from cdp.jobs.connections import ModelChoice, available_models, default_model
from cdp.jobs.models import ModelRole
from cdp.refusal import Refusal
from datasets.second_labels import human_agreement
from items.editing import lock
from scoring import steadiness
from scoring.confirmation import confirmation_of, looks
from scoring.models import Approval, Purpose, Run
from scoring.runs import what_changed_since
from scoring.setup import models_of


class SiteModels:
    """What the site offers now, read once for any number of approvals."""

    def __init__(self) -> None:
        available = available_models()
        self.default: ModelChoice = default_model(ModelRole.SCORER, available)
        self._pins = [choice.pin for choice in available]

    def outdates(self, approval: Approval) -> str:
        """Why the approval is out of date, or ""."""
        pins = approval.run.job.pins
        if any(pin not in self._pins for pin in pins):
            return "its model is no longer on offer"
        if approval.default_scorer != self.default.key and (pins or [None]) != [self.default.pin]:
            return f"the site's scorer has changed to {self.default.model or 'the built-in one'}"
        return ""


@transaction.atomic
def approve(run: Run, *, reason: str, by: User) -> Approval:
    item = run.item = lock(run.item)
    models_of(run)
    confirmation = confirmation_of(run, list(looks(item)))
    # A revealed set changes the working set, but not what it confirmed.
    still_confirmed = confirmation and run.targets.decide_like(item.workspace.targets)
    if (changed := what_changed_since(run)) and not (still_confirmed and changed == "the responses have"):
        raise Refusal(f"Test again first: {changed} changed since the last run.")
    if not confirmation and not reason:
        raise Refusal("This is not confirmed on a sealed set. Say why you are approving it all the same.")
    return item.approvals.create(
        run=run,
        confirmation=confirmation,
        reason="" if confirmation else reason,
        default_scorer=SiteModels().default.key,
        evidence=_evidence(run),
        approved_by=by,
    )


def _evidence(run: Run) -> dict[str, Any]:
    checks = run.item.runs.filter(setup_key=run.setup_key).exclude(readiness="")
    evidence: dict[str, Any] = {"human_cells": human_agreement(run.item)}
    if repeats := checks.filter(purpose=Purpose.REPEAT).first():
        scored, split = steadiness.splits(repeats)
        evidence["stability"] = {"scored": scored, "flipped": len(split)}
    if altered := checks.filter(purpose=Purpose.ROBUSTNESS).first():
        evidence["robustness"] = [
            {"variation": each.variation, "scored": each.scored, "flipped": len(each.results)}
            for each in steadiness.flips(altered)
        ]
    return evidence
