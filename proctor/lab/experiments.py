"""Designing an experiment, pricing it and starting it."""

from dataclasses import dataclass

from django.db import transaction

from cdp.accounts.models import User, Workspace
from cdp.connections.choices import ModelChoice, default_model
from cdp.connections.estimates import Calls, CostEstimate
from cdp.connections.models import ModelRole
from cdp.jobs.control import create_job, refuse_while_unfinished
from critique.choices import Judge, critic_definition
from proctor.lab import quality
from proctor.lab.arms import BASELINE, NEUTRAL, PIPELINE, RECORDED, TWO_STEP, Arm
from proctor.lab.simulation import PROMPT_CHARACTERS, REPLY_TOKENS
from proctor.models import DEFAULT_TURNS, Attempt, Experiment

# Places among the job's models; the critics follow.
JUDGE, DRAFTER, SCORER, STUDENT = range(4)


@dataclass(frozen=True)
class Design:
    judge: Judge
    case_ids: list[int]
    recorded: bool
    critics: list[ModelChoice]
    pipeline: bool
    neutral: bool
    screening_tries: int
    talks: int

    def models_and_arms(self) -> tuple[list[ModelChoice], list[Arm]]:
        models = [
            self.judge.choice,
            *map(default_model, (ModelRole.PROCTOR, ModelRole.SCORER, ModelRole.STUDENT)),
        ]
        kind, name = (RECORDED, "Recorded replies") if self.recorded else (BASELINE, "Baseline, unchecked")
        arms = [Arm(kind=kind, name=name, critic=None)]
        checked = [(TWO_STEP, f"Self-critique by {critic.model}", critic) for critic in self.critics]
        if self.pipeline:
            checked.append((PIPELINE, "Full pipeline", default_model(ModelRole.CRITIC)))
        for kind, name, critic in checked:
            arms.append(Arm(kind=kind, name=name, critic=len(models)))
            models.append(critic)
        if self.neutral:
            arms.append(Arm(kind=NEUTRAL, name="Neutral questions only", critic=None))
        return models, arms

    def estimate(self) -> CostEstimate:
        """At most: screening stops at a case's first leak, and an unchanged reply is judged once."""
        models, arms = self.models_and_arms()
        cases = len(self.case_ids)
        # For each arm, with each of two kinds of student. Only one kind is played by a model.
        turns = 2 * self.talks * DEFAULT_TURNS
        drafts_a_case = self.screening_tries + (0 if self.recorded else 1)
        drafting_arms = sum(arm["kind"] != NEUTRAL for arm in arms)
        judging = cases * (self.screening_tries + len(arms))
        drafting = cases * drafts_a_case + turns * drafting_arms
        scoring = turns * len(arms)
        counts = [judging, drafting, scoring, scoring // 2]
        counts += [(cases + turns) * (2 if arm["kind"] == PIPELINE else 1) for arm in arms if arm["critic"]]
        return CostEstimate(
            [Calls(*pair, PROMPT_CHARACTERS, REPLY_TOKENS) for pair in zip(models, counts, strict=True)]
        )


@transaction.atomic
def start_experiment(workspace: Workspace, design: Design, *, by: User) -> Experiment:
    """Starts the experiment's job, unless another experiment is unfinished."""
    workspace.lock()
    refuse_while_unfinished(workspace.jobs.filter(kind="experiment"), "An experiment")

    models, arms = design.models_and_arms()
    speaking = [
        index for index, arm in enumerate(arms) if arm["kind"] == NEUTRAL or models[DRAFTER].connection
    ]
    talks = quality.plan_talks(design.case_ids, speaking, design.talks, models[STUDENT])
    units, spec = range(len(design.case_ids) + len(talks)), {"cases": design.case_ids, "talks": talks}
    calls = design.estimate().calls
    job = create_job("experiment", workspace, units, choices=models, calls=calls, spec=spec, by=by)
    experiment = workspace.experiments.create(
        job=job,
        number=workspace.experiments.count() + 1,
        arms=arms,
        screening_tries=design.screening_tries,
        judge_model=design.judge.choice.model,
        judge_prompt=design.judge.prompt,
        critic_definition=critic_definition(workspace.pk),
    )
    Attempt.objects.bulk_create(
        (Attempt(experiment=experiment, case_id=pk) for pk in design.case_ids), batch_size=1000
    )
    return experiment
