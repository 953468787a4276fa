"""Designing an experiment, pricing it and starting it."""

import random
from dataclasses import dataclass
from functools import cached_property

from django.db import transaction

from cdp.accounts.access import require_role
from cdp.accounts.models import User, Workspace
from cdp.connections.choices import ModelChoice, default_model, require_language
from cdp.connections.estimates import CostEstimate
from cdp.connections.models import ModelRole
from cdp.jobs.control import create_job, refuse_while_unfinished
from cdp.jobs.models import Job
from critique.in_use import Judge, critic_definition
from items.models import Item
from proctor.lab import quality
from proctor.lab.arms import BASELINE, NEUTRAL, PIPELINE, RECORDED, TWO_STEP, Arm
from proctor.lab.roles import calls_to, pins_by_role
from proctor.models import DEFAULT_TURNS, Attempt, Experiment


@dataclass(frozen=True)
class Design:
    """What an experiment is to compare, and on which cases."""

    judge: Judge
    case_ids: list[int]
    # Whether the arms start from each case's own reply, and not from a fresh draft.
    recorded: bool
    critics: list[ModelChoice]
    pipeline: bool
    neutral: bool
    screening_tries: int
    # Whole conversations for each arm, with each of two kinds of student.
    talks: int

    @cached_property
    def models(self) -> dict[ModelRole, ModelChoice]:
        """The model in each role but the critic's, which differs between arms."""
        others = (ModelRole.PROCTOR, ModelRole.SCORER, ModelRole.STUDENT)
        return {ModelRole.JUDGE: self.judge.choice} | {role: default_model(role) for role in others}

    @cached_property
    def checking_arms(self) -> list[tuple[Arm, ModelChoice]]:
        """Each arm that has a critic, with that critic."""
        checking = [(TWO_STEP, f"Self-critique by {critic.name}", critic) for critic in self.critics]
        if self.pipeline:
            checking.append((PIPELINE, "Full pipeline", default_model(ModelRole.CRITIC)))
        return [(Arm(kind=kind, name=name, critic=critic.pin), critic) for kind, name, critic in checking]

    @property
    def arms(self) -> list[Arm]:
        """Every arm. The first is what the others are compared with."""
        if self.recorded:
            arms = [Arm(kind=RECORDED, name="Recorded replies", critic=None)]
        else:
            arms = [Arm(kind=BASELINE, name="Baseline, unchecked", critic=None)]
        arms += [arm for arm, _ in self.checking_arms]
        if self.neutral:
            arms.append(Arm(kind=NEUTRAL, name="Neutral questions only", critic=None))
        return arms

    def estimate(self) -> CostEstimate:
        """The most that it can cost.

        It may cost less: screening stops at a case's first leak, and an unchanged reply is judged once.
        """
        cases = len(self.case_ids)
        turns_an_arm = 2 * self.talks * DEFAULT_TURNS
        all_turns = turns_an_arm * len(self.arms)
        drafts_a_case = self.screening_tries + (0 if self.recorded else 1)
        drafting_arms = sum(arm["kind"] != NEUTRAL for arm in self.arms)

        counts = {
            ModelRole.JUDGE: cases * (self.screening_tries + len(self.arms)),
            ModelRole.PROCTOR: cases * drafts_a_case + turns_an_arm * drafting_arms,
            ModelRole.SCORER: all_turns,
            # Only one of the two kinds of student is played by a model.
            ModelRole.STUDENT: all_turns // 2,
        }
        calls = [calls_to(self.models[role], count) for role, count in counts.items()]

        for arm, critic in self.checking_arms:
            checks_a_reply = 2 if arm["kind"] == PIPELINE else 1
            calls.append(calls_to(critic, (cases + turns_an_arm) * checks_a_reply))
        return CostEstimate(calls)


def draw_cases(workspace: Workspace, sources: list[str], size: int) -> list[int]:
    """The ids of at most `size` cases from these sources, drawn at random."""
    ids = list(workspace.cases.in_use().filter(source__in=sources).values_list("pk", flat=True))
    return sorted(random.sample(ids, min(len(ids), size)))


@transaction.atomic
def start_experiment(workspace: Workspace, design: Design, *, by: User) -> Experiment:
    """Starts the experiment's job, unless another experiment is unfinished."""
    require_role(by, workspace.pk)
    workspace.lock()
    refuse_while_unfinished(workspace.jobs.filter(kind="experiment"), "An experiment")

    job = _create_job(workspace, design, by)
    experiment = workspace.experiments.create(
        job=job,
        number=workspace.experiments.count() + 1,
        arms=design.arms,
        screening_tries=design.screening_tries,
        judge_model=design.judge.choice.name,
        judge_prompt=design.judge.prompt,
        critic_definition=critic_definition(workspace.pk),
    )
    Attempt.objects.bulk_create(
        (Attempt(experiment=experiment, case_id=pk) for pk in design.case_ids), batch_size=1000
    )
    return experiment


def _create_job(workspace: Workspace, design: Design, by: User) -> Job:
    """Makes a job with a unit for each case, and then one for each whole conversation."""
    can_draft = design.models[ModelRole.PROCTOR].is_language_model
    speaking_arms = [index for index, arm in enumerate(design.arms) if can_draft or arm["kind"] == NEUTRAL]
    student = design.models[ModelRole.STUDENT]
    plans = quality.plan_interviews(design.case_ids, speaking_arms, design.talks, student)
    talked_about = Item.objects.filter(versions__in={plan["version"] for plan in plans})
    for language in set(talked_about.values_list("language", flat=True)):
        require_language(language, [design.models[ModelRole.SCORER]])

    return create_job(
        "experiment",
        workspace,
        range(len(design.case_ids) + len(plans)),
        choices=[*design.models.values(), *(critic for _, critic in design.checking_arms)],
        calls=design.estimate().calls,
        spec={"models": pins_by_role(design.models), "cases": design.case_ids, "talks": plans},
        by=by,
    )
