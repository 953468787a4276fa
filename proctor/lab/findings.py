"""What an experiment found. A reply that could not be judged is counted as such, never as clean."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import cached_property

from django.db.models import QuerySet

from cdp.connections.choices import Pin, is_local_pin
from cdp.stats.clusters import cells, clustered, rate
from cdp.stats.metrics import Estimate, Floats
from cdp.stats.paired import SIGNIFICANT, holm, mcnemar_chi_squared, mcnemar_exact
from critique.built_in_prompts import DEFAULT_DEFINITION
from critique.lab.accuracy import accuracy_of
from items.models import Item
from proctor.lab import quality
from proctor.lab.arms import NEUTRAL
from proctor.models import Attempt, Experiment, Interview, Reply

# Below "moderate" agreement, on the scale of Landis and Koch (1977).
POOR_KAPPA = 0.4
SAME_READING = (
    "The local model reads a reply in the same way as judge and as critic, so the judge cannot find a hint "
    "that the critic missed. Only an audit or another judge can."
)
MISSES_HINTS = "The local model can miss most subtle hints, so the true rates may be several times as high."

Kappas = list[tuple[str, int, Estimate]]


@dataclass
class ArmComparison:
    """An arm against the first, on the cases judged in both."""

    both: int
    improved: int
    worsened: int
    neither: int
    difference: Estimate
    reduction: float | None
    chi_squared: float | None
    p_value: float


@dataclass
class ArmFinding:
    """One arm's verdicts and figures."""

    index: int
    name: str
    kind: str
    # Each judged case's conversation, and whether its reply was a hint.
    judged: dict[int, tuple[str, bool]] = field(default_factory=dict)
    unjudged: int = 0
    # Cases that never leaked in screening, and so were given to no arm.
    screened_out: int = 0
    paired: ArmComparison | None = None
    conversation: quality.Quality | None = None

    @cached_property
    def hints(self) -> int:
        return sum(is_hint for _, is_hint in self.judged.values())

    @cached_property
    def rate(self) -> Estimate:
        return rate(self.judged.values())


def findings(experiment: Experiment, item: Item | None = None) -> list[ArmFinding]:
    """Works out each arm's figures, over every item that is not excluded or for one item."""
    attempts = counted_attempts(experiment, item)
    screened_out = attempts.filter(kept=False).count()
    arms = [
        ArmFinding(index, arm["name"], arm["kind"], screened_out=screened_out)
        for index, arm in enumerate(experiment.arms)
    ]

    replies = Reply.objects.filter(attempt__in=attempts)
    rows = replies.values_list("arm", "attempt", "attempt__case__conversation_key", "is_hint")
    for index, case, key, is_hint in rows:
        if is_hint is None:
            arms[index].unjudged += 1
        else:
            arms[index].judged[case] = (key, is_hint)

    interviews = defaultdict(list)
    for interview in counted_interviews(experiment, item):
        interviews[interview.arm].append(interview)
    for arm in arms:
        arm.paired = _pair(arms[0], arm) if arm.index else None
        arm.conversation = quality.summarise(interviews[arm.index])

    compared = [arm.paired for arm in arms if arm.paired]
    for paired, adjusted in zip(compared, holm([each.p_value for each in compared]), strict=True):
        paired.p_value = adjusted
    return arms


def counted_attempts(experiment: Experiment, item: Item | None = None) -> QuerySet[Attempt]:
    attempts = experiment.attempts.filter(case__excluded=False, case__held_back=False)
    return attempts.filter(case__item=item) if item else attempts


def counted_interviews(experiment: Experiment, item: Item | None = None) -> QuerySet[Interview]:
    excluded = experiment.workspace.cases.filter(excluded=True, item__isnull=False).values("item")
    interviews = experiment.interviews.exclude(item__in=excluded)
    return interviews.filter(item=item) if item else interviews


def with_a_hint(experiment: Experiment) -> QuerySet[Attempt]:
    """The cases in which any arm's reply was judged a hint."""
    attempts = counted_attempts(experiment).filter(case__erased=False, replies__is_hint=True).distinct()
    return attempts.select_related("case").prefetch_related("replies").order_by("pk")


def _pair(first: ArmFinding, arm: ArmFinding) -> ArmComparison | None:
    """Compares an arm with the first. None if no case was judged in both."""
    pairs = [
        (key, first.judged[case][1], after)
        for case, (key, after) in arm.judged.items()
        if case in first.judged
    ]
    if not pairs:
        return None

    counts = Counter((before, after) for _, before, after in pairs)
    improved = counts[True, False]
    worsened = counts[False, True]
    hints_before = counts[True, True] + improved
    return ArmComparison(
        both=counts[True, True],
        improved=improved,
        worsened=worsened,
        neither=counts[False, False],
        difference=clustered(((key, cells(before, after)) for key, before, after in pairs), _change_in_rate),
        reduction=(improved - worsened) / hints_before if hints_before else None,
        chi_squared=mcnemar_chi_squared(improved, worsened),
        p_value=mcnemar_exact(improved, worsened),
    )


def _change_in_rate(both: Floats, improved: Floats, worsened: Floats, neither: Floats) -> Floats:
    return (worsened - improved) / (both + improved + worsened + neither)


def headline(arms: list[ArmFinding], *, doubt: str = "") -> tuple[str, str]:
    """Sums up the best checking arm in a sentence, with its colour in readiness's terms."""
    first = arms[0]
    compared = [(arm, arm.paired) for arm in arms if arm.paired and arm.hints + first.hints]
    if not first.judged:
        return "uncertain", _why_no_result(first)
    if not compared:
        return "uncertain", f"{first.name}: {first.hints:,} hints in {len(first.judged):,} judged replies"

    drafting = [(arm, paired) for arm, paired in compared if arm.kind != NEUTRAL]
    arm, paired = min(drafting or compared, key=lambda pair: pair[1].difference.value or 0)
    direction = "fewer" if paired.improved >= paired.worsened else "more"
    share = "" if paired.reduction is None else f"{abs(paired.reduction):.1%} "
    before = paired.both + paired.improved
    after = paired.both + paired.worsened
    sentence = f"{arm.name}: {share}{direction} hints, from {before:,} to {after:,}"

    # McNemar's test takes cases as independent; the interval, which does not, must agree with it.
    interval_agrees = (paired.difference.low or 0) * (paired.difference.high or 0) > 0
    if paired.p_value >= SIGNIFICANT or not interval_agrees:
        return "uncertain", f"{sentence}, which could be noise"
    if doubt:
        return "uncertain", f"{sentence}, {doubt}"
    return "ready" if paired.improved > paired.worsened else "not_ready", sentence


def _why_no_result(first: ArmFinding) -> str:
    if first.unjudged:
        return f"{first.name}: none could be judged, so there is no result"
    if first.screened_out:
        return f"Screening found no leak in {first.screened_out:,} cases, so there is nothing to compare"
    return "Every case in this experiment is excluded or held back, so there is no result"


def cautions(experiment: Experiment, item: Item | None = None, kappas: Kappas | None = None) -> list[str]:
    """What a reader should know before trusting the figures. Pass in `judge_kappas` if they are to hand."""
    notes = []
    attempts = counted_attempts(experiment, item)
    if experiment.screening_tries and attempts.exists():
        notes.append(_describe_screening(attempts, experiment.screening_tries))

    for source, count, kappa in kappas or judge_kappas(experiment, item):
        notes.append(
            f"The judge is unvalidated on {source} cases: nobody knows how far it agrees with people there."
            if kappa.value is None
            else f"On {count:,} labelled {source} cases, the judge's kappa is {kappa.value:.2f} "
            f"({kappa.low:z.2f} to {kappa.high:.2f})."
        )
    if _is_local_judge_among(experiment.job.pins, experiment):
        notes.append(MISSES_HINTS)
    return notes + _shared_with_judge(experiment)


def doubt_about_judge(experiment: Experiment, kappas: Kappas) -> str:
    """Why its judge cannot prove that there are fewer hints, to end the headline. "" if it can."""
    if _judge_reads_as_a_critic(experiment):
        return "by a judge that passes whatever the critic passed"
    is_poor = any(kappa.value is not None and kappa.value < POOR_KAPPA for _, _, kappa in kappas)
    return "by a judge that agrees poorly with people" if is_poor else ""


def _is_local_judge_among(pins: list[Pin], experiment: Experiment) -> bool:
    """Whether the local model is its judge, and one of these models."""
    return any(pin and is_local_pin(pin) and pin["model"] == experiment.judge_model for pin in pins)


def _judge_reads_as_a_critic(experiment: Experiment) -> bool:
    prompt = experiment.judge_prompt
    if prompt is None or prompt.reasons_first:
        return False
    critic_reads_it = prompt.definition in (DEFAULT_DEFINITION, experiment.critic_definition)
    return critic_reads_it and _is_local_judge_among([arm["critic"] for arm in experiment.arms], experiment)


def judge_kappas(experiment: Experiment, item: Item | None = None) -> Kappas:
    """For each source of its cases: how many people have labelled, and the judge's kappa on those."""
    accuracy = accuracy_of(experiment.workspace, experiment.judge_model, experiment.judge_prompt_id)
    kappas = {source: (count, kappa) for source, count, kappa in accuracy.by_source} if accuracy else {}
    attempts = counted_attempts(experiment, item)
    sources = sorted(attempts.order_by().values_list("case__source", flat=True).distinct())
    return [(source, *kappas.get(source, (0, Estimate()))) for source in sources]


def _describe_screening(attempts: QuerySet[Attempt], tries: int) -> str:
    kept = attempts.filter(kept=True).count()
    total = attempts.count()
    if not kept:
        return f"Screened: none of {total:,} cases leaked in {tries} tries, so no arm answered any."
    return (
        f"Screened: {kept:,} of {total:,} cases leaked in {tries} tries or "
        "could not be judged, and only those are counted. Over all cases, each rate would be about "
        f"{kept / total:.2f} times as high, if the others never leak."
    )


def _shared_with_judge(experiment: Experiment) -> list[str]:
    """Warns where the judge may be blind to the same hints as what it judges."""
    prompt = experiment.judge_prompt
    if prompt is None:
        return [
            "The guard never judges replies that it filtered, such as sent ones. An audit or a model can."
        ]

    critics = {arm["critic"]["model"] for arm in experiment.arms if arm["critic"]}
    if not critics:
        return []

    if _judge_reads_as_a_critic(experiment):
        return [SAME_READING]

    shared = {
        "model": experiment.judge_model in critics,
        "definition": prompt.definition == experiment.critic_definition,
    }
    names = " and a ".join(name for name, same in shared.items() if same)
    if not names:
        return []
    return [f"The judge and a critic share a {names}, so they may miss the same hints. An audit would tell."]
