"""A run's figures as JSON, for `cdp score` and the API. They are totals, so a sealed run may have them."""

from typing import Any

from cdp.stats.metrics import METRICS, estimate
from scoring.evidence.as_json import evidence_json
from scoring.results import summary
from scoring.results.tally import Tally


def figures_json(tally: Tally) -> dict[str, Any]:
    run = tally.run
    alone = summary.criteria_alone(tally)
    return {
        "model": ", ".join(run.model_names) or run.engine_name,
        "scored": tally.scored,
        "unscored": tally.unscored,
        "repeats": tally.repeats,
        **tally.confusion._asdict(),
        "readiness": tally.readiness.state,
        "summary": summary.headline(tally).sentence,
        "metrics": {name: estimate(metric, tally.confusion).as_json() for name, metric in METRICS.items()}
        | {"fpr_partial": estimate(METRICS["fpr"], tally.among_partial).as_json()},
        "criteria_alone": alone and {name: figure.as_json() for name, figure in alone.items()},
        "stopped": run.job.cause or None,
        "usage": {
            name: getattr(run.job, name) for name in ("calls", "input_tokens", "output_tokens", "cost")
        },
        **evidence_json(run),
    }
