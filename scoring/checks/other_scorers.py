"""How other scorers do on a run's criteria, responses and labels."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from django.db import transaction

from cdp.accounts.access import require_role
from cdp.accounts.models import User
from cdp.connections.choices import ModelChoice
from cdp.refusal import Refusal
from cdp.stats.metrics import Confusion
from cdp.stats.readiness import assess
from datasets.content import CORRECT
from scoring.engines.scorers import Setup
from scoring.models import Purpose, Readiness, Run
from scoring.runs import copies_of, derive_run, require_working


@dataclass(frozen=True)
class ScorerRow:
    """A scorer's verdicts against the latest labels, which may be newer than its run."""

    run: Run
    confusion: Confusion
    unscored: int
    readiness: Readiness

    @property
    def sent_to_third(self) -> int:
        return self.run.results.filter(needed_third=True).count()


@transaction.atomic
def try_scorer(run: Run, choices: Sequence[ModelChoice], *, by: User) -> Run:
    """Scores a run's responses with another scorer. The item's standing does not change."""
    require_role(by, run.item.workspace_id)
    require_working(run)
    if run.was_scored_by(choices):
        raise Refusal(f"{run} was scored by {run.scorer_name} already. Choose another.", "same_scorer")

    setup = Setup.of(run.version, run.rubric, choices)
    return derive_run(run, Purpose.OTHER_SCORER, setup, copies_of(run), by=by)


def other_scorers(latest: Run) -> list[Run]:
    """Each other scorer's newest run of the same wording, in the order that they were tried."""
    tried = latest.item.runs.filter(purpose__in=[Purpose.WORKING, Purpose.OTHER_SCORER]).exclude(setup_key="")
    newest = {}
    for run in tried.exclude(setup_key=latest.setup_key).select_related("job").defer("prompt").order_by("pk"):
        # The verdicts of a scorer that learns from labels do not outlast them.
        stands = not run.engine.learns_from_labels or run.data_key == latest.data_key
        if stands and run.rubric == latest.rubric:
            newest[run.setup_key] = run
    return list(newest.values())


def row_for(run: Run, latest: Run) -> ScorerRow:
    if run.data_key == latest.data_key:
        confusion = run.confusion
        unscored = run.unscored
    else:
        confusion, unscored = _against_labels_of(latest, run)
    return ScorerRow(run, confusion, unscored, Readiness(assess(confusion, latest.targets, unscored).state))


def _against_labels_of(latest: Run, run: Run) -> tuple[Confusion, int]:
    """Counts a run's verdicts by the latest labels. A response added or reworded since is unscored."""
    verdicts = dict(
        run.results.exclude(complete=None).exclude(text_key="").values_list("text_key", "complete")
    )
    labels = latest.results.filter(is_repeat=False).values_list("text_key", "label")
    cells = Counter((label == CORRECT, verdicts.get(text_key)) for text_key, label in labels)
    confusion = Confusion(cells[True, True], cells[True, False], cells[False, True], cells[False, False])
    return confusion, cells[True, None] + cells[False, None]
