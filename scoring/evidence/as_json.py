"""A run's evidence as `cdp score --json` and the API give it."""

from typing import Any

from cdp.stats.checklist import RaterKappas
from cdp.stats.fairness import GroupFigures
from cdp.stats.metrics import METRICS, estimate
from scoring.evidence.checklist import Checklist
from scoring.evidence.checks import Check
from scoring.evidence.counts import count_evidence
from scoring.evidence.criteria import CriterionFigures, most_often_wrong
from scoring.models import Run


def evidence_json(run: Run) -> dict[str, Any]:
    """The keys `checklist`, `groups`, `human` and `criteria`. They hold only totals, as a sealed run may."""
    checklist = Checklist(count_evidence(run))
    worst = most_often_wrong(checklist.criteria)
    return {
        "checklist": {
            "summary": checklist.headline.sentence,
            "checks": [_check(each) for each in checklist.checks],
            "changed": checklist.counts.changed,
            "not_from_students": checklist.counts.not_from_students,
        },
        "groups": [_group(each) for each in checklist.groups],
        "human": _raters(checklist.raters),
        "criteria": [_criterion(each) | {"most_often_wrong": each in worst} for each in checklist.criteria],
    }


def _check(check: Check) -> dict[str, Any]:
    return {
        "key": check.key,
        "name": check.name,
        "limit": check.limit,
        "figure": check.figure.as_json(),
        "state": check.state.value,
        "note": check.note,
    }


def _group(group: GroupFigures) -> dict[str, Any]:
    return {
        "name": group.name,
        "value": group.value,
        "count": group.cells.total,
        "fpr": group.fpr.as_json(),
        "fnr": group.fnr.as_json(),
        "smd": group.smd.as_json(),
        "fpr_p": group.acceptances_p,
        "fnr_p": group.rejections_p,
        "smd_p": group.smd_p,
        "flagged": group.is_flagged,
    }


def _raters(raters: RaterKappas) -> dict[str, Any] | None:
    if not raters.responses:
        return None
    return {
        "count": raters.responses,
        "kappa": raters.among_people.as_json(),
        "scorer_kappa": raters.with_scorer.as_json(),
        "gap": raters.gap.as_json(),
    }


def _criterion(criterion: CriterionFigures) -> dict[str, Any]:
    counts = criterion.counts
    return {
        **counts.model_dump(include={"id", "number", "text", "split", "reworded"}),
        **counts.cells._asdict(),
        "metrics": {name: estimate(metric, counts.cells).as_json() for name, metric in METRICS.items()},
        "human": _raters(criterion.raters),
    }
