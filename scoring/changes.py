"""What has changed since a run. It goes by content, so an edit that was put back is no change."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import Exists, F, Func, IntegerField, OuterRef, Q, QuerySet, Subquery
from django.db.models.lookups import GreaterThan
from django.utils.text import get_text_list

from cdp.connections.choices import connections_in_use, is_reachable
from criteria.versions import current_versions
from datasets.models import Response
from items.editing import SEEN_BY_MODELS
from scoring.models import Result, Run


@dataclass(frozen=True)
class Changes:
    """What has changed since a run; false if nothing has. As text, it finishes "Out of date: ..."."""

    item: bool = False
    criteria: bool = False
    responses: bool = False
    targets: bool = False
    model_is_gone: bool = False

    def __bool__(self) -> bool:
        return self.responses or self.beyond_responses

    def __str__(self) -> str:
        parts = ("item", "criteria", "responses", "targets")
        changed = [f"the {part}" for part in parts if getattr(self, part)]
        clauses = []
        if changed:
            verb = "has" if changed == ["the item"] else "have"
            clauses.append(f"{get_text_list([*changed], 'and')} {verb} changed")
        if self.model_is_gone:
            clauses.append("its model is no longer on offer")
        return ", and ".join(clauses)

    @property
    def wording(self) -> bool:
        return self.item or self.criteria

    @property
    def beyond_responses(self) -> bool:
        """Whether more than the working responses has changed, which undoes a confirmation too."""
        return self.wording or self.targets or self.model_is_gone


def changes_since(run: Run) -> Changes:
    return changes_since_each([run])[run.pk]


def changes_since_each(runs: Sequence[Run]) -> dict[int, Changes]:
    """What has changed since each working run, in a fixed number of queries. Load their items and jobs."""
    versions = current_versions({run.item_id for run in runs})
    on_other_responses = _on_other_responses(runs)
    connections = connections_in_use([pin for run in runs for pin in run.job.pins])

    found = {}
    for run in runs:
        frozen = run.rubric
        version = versions[run.item_id]
        found[run.pk] = Changes(
            item=any(getattr(frozen, name) != getattr(run.item, name) for name in SEEN_BY_MODELS),
            criteria=(list(frozen.criteria), frozen.guidance) != (version.criteria, version.guidance),
            responses=run.pk in on_other_responses,
            targets=not run.targets.decide_like(run.item.workspace.targets),
            model_is_gone=not all(is_reachable(pin, connections) for pin in run.job.pins),
        )
    return found


def _on_other_responses(runs: Sequence[Run]) -> set[int]:
    """The runs whose item has since gained, lost, reworded or relabelled a response."""
    # An item's revision counts every such change, so the other runs need no look.
    revised = [run.pk for run in runs if run.item_revision != run.item.revision]
    if not revised:
        return set()

    altered = Result.objects.filter(run=OuterRef("pk")).exclude(
        response__archived_at=None, response__label=F("label"), response__text_key=F("text_key")
    )

    # If none was altered, counting shows whether any was added. PostgreSQL would match them pair by pair.
    labelled = Response.objects.labelled().filter(item=OuterRef("item"))
    scored = Result.objects.filter(run=OuterRef("pk")).exclude(label="")
    added: GreaterThan = GreaterThan(_count_of(labelled), _count_of(scored))

    differing = Run.objects.filter(Q(Exists(altered)) | Q(added), pk__in=revised)
    return set(differing.values_list("pk", flat=True))


def _count_of(rows: QuerySet) -> Subquery:
    return Subquery(rows.order_by().values(count=Func("pk", function="COUNT", output_field=IntegerField())))
