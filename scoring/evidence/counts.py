"""The counts behind a run's evidence. They hold no student's text, and an approval keeps them."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any, Self

from pydantic import BaseModel

from cdp.stats.checklist import Votes
from cdp.stats.fairness import FEWEST_IN_GROUP, GroupCounts
from cdp.stats.metrics import Confusion
from criteria.models import Version
from datasets.content import CORRECT
from scoring.evidence.labels import FROM_STUDENTS, Rated, count_changed, rated_results
from scoring.models import Approval, Run
from scoring.results.tally import Tally


class CriterionCounts(BaseModel):
    id: int
    number: int
    text: str
    # Verdicts against settled labels, with "met" as the positive class.
    cells: Confusion
    # Responses on which the raters are evenly split, and so are in no cell.
    split: int
    votes: list[Votes]
    # Responses that were labelled when it had other words.
    reworded: int


class EvidenceCounts(BaseModel):
    """Approvals store this as JSON, so a new field needs a default."""

    cells: Confusion
    unscored: int
    votes: list[Votes]
    groups: list[GroupCounts]
    criteria: list[CriterionCounts]
    # Responses that are left out: of all but `cells`, for having changed; of `groups`, for not being real.
    changed: int
    not_from_students: int
    # Groups that are too small for figures, and so were not kept.
    unnamed_groups: int = 0

    def without_small_groups(self) -> Self:
        """The same, less the groups whose counts could tell of one student."""
        kept = [group for group in self.groups if group.cells.total >= FEWEST_IN_GROUP]
        unnamed = self.unnamed_groups + len(self.groups) - len(kept)
        return self.model_copy(update={"groups": kept, "unnamed_groups": unnamed})


def count_evidence(run: Run, rated: list[Rated] | None = None) -> EvidenceCounts:
    """Counts a run's verdicts against what people have said of its responses, as that stands today."""
    rated = rated_results(run) if rated is None else rated
    tally = Tally(run)
    grouped = [each for each in rated if each.groups and each.label]
    counts = EvidenceCounts(
        cells=tally.confusion,
        unscored=tally.unscored,
        votes=_votes((each.opinions, each.accepted, each.size) for each in rated),
        groups=_groups([each for each in grouped if each.origin in FROM_STUDENTS]),
        criteria=_criteria(run, [each for each in rated if each.criterion_labels]),
        changed=count_changed(run),
        not_from_students=sum(each.size for each in grouped if each.origin not in FROM_STUDENTS),
    )
    return counts.without_small_groups() if run.is_sealed else counts


def counts_to_keep(run: Run) -> dict[str, Any]:
    """A run's counts as an approval stores them. They outlive erasing, so no small group is among them."""
    return count_evidence(run).without_small_groups().model_dump(mode="json")


def counts_kept(approval: Approval, run: Run) -> EvidenceCounts | None:
    """The counts of the approval's run, or of its confirmation. An approval from before 0.3.0 has none."""
    stored = approval.evidence.get("checklists", {}).get(run.purpose)
    return EvidenceCounts.model_validate(stored) if stored else None


def _votes(cases: Iterable[tuple[list[bool], bool, int]]) -> list[Votes]:
    """Each case is the raters' labels, the scorer's verdict, and how many responses are like that."""
    sizes: Counter[tuple[int, int, bool]] = Counter()
    for labels, verdict, size in cases:
        if len(labels) > 1:
            sizes[labels.count(True), labels.count(False), verdict] += size
    return [Votes(*alike, size) for alike, size in sorted(sizes.items())]


def _cells(sizes: Counter[tuple[bool | None, bool]]) -> Confusion:
    """From the number of responses with each label and verdict."""
    return Confusion(sizes[True, True], sizes[True, False], sizes[False, True], sizes[False, False])


def _groups(rated: list[Rated]) -> list[GroupCounts]:
    by_heading: dict[str, Counter] = defaultdict(Counter)
    by_value: dict[tuple[str, str], Counter] = defaultdict(Counter)
    for each in rated:
        for name, value in each.groups.items():
            by_heading[name][each.label == CORRECT, each.accepted] += each.size
            by_value[name, value][each.label == CORRECT, each.accepted] += each.size

    return [
        GroupCounts(name, value, _cells(sizes), _cells(by_heading[name] - sizes))
        for (name, value), sizes in sorted(by_value.items())
    ]


def _criteria(run: Run, rated: list[Rated]) -> list[CriterionCounts]:
    # A trial's criteria are a model's proposal, which nobody has labelled.
    if not rated or list(run.rubric.criteria) != run.version.criteria:
        return []

    versions = Version.objects.filter(pk__in={pk for each in rated for pk in each.versions})
    wordings = {each.pk: dict(zip(each.criterion_ids, each.criteria, strict=True)) for each in versions}

    found = []
    listed = zip(run.version.criterion_ids, run.version.criteria, strict=True)
    for number, (criterion_id, text) in enumerate(listed, 1):
        labelled = [(each, votes) for each in rated if (votes := each.votes(criterion_id))]
        if not labelled:
            continue

        sizes: Counter[tuple[bool | None, bool]] = Counter()
        for each, _ in labelled:
            sizes[each.settled(criterion_id), each.met(number)] += each.size
        other_words = {pk for pk, wording in wordings.items() if wording.get(criterion_id, text) != text}
        found.append(
            CriterionCounts(
                id=criterion_id,
                number=number,
                text=text,
                cells=_cells(sizes),
                split=sizes[None, True] + sizes[None, False],
                votes=_votes((votes, each.met(number), each.size) for each, votes in labelled),
                reworded=sum(each.size for each, _ in labelled if each.versions & other_words),
            )
        )
    return found
