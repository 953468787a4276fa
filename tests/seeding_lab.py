"""A hint lab in full use: cases, a round of labels, validations and an experiment."""

import random

from cdp.accounts.models import User, Workspace
from cdp.connections.choices import default_model
from cdp.connections.models import ModelRole
from cdp.rating.models import Card, Rating, Round
from cdp.rating.queues import MOST_CARDS
from critique.in_use import Judge
from critique.judge_prompts import current_prompts
from critique.lab import labels
from critique.lab.cases import add_cases, case_of
from critique.lab.sampling import start_labelling
from critique.lab.validation import start_validation
from critique.models import Judgement, Source, Validation
from critique.scene import Scene
from datasets.content import Content
from items.models import Item
from proctor.lab.experiments import Design, start_experiment
from proctor.models import Experiment, Reply
from scoring.runs import working_runs
from tests.writing import paragraph, sentence

MOST_CASES_IN_EXPERIMENT = 5000
CASES_PER_CONVERSATION = 3


def seed_lab(dice: random.Random, item: Item, count: int, people: list[User]) -> dict[str, int | str]:
    workspace, rubric = item.workspace, working_runs(item)[0].rubric
    about = [item, *workspace.items.exclude(pk=item.pk)]
    add_cases(
        workspace,
        (
            case_of(
                Scene(rubric, Content("7", paragraph(dice))),
                sentence(dice),
                item=about[number // CASES_PER_CONVERSATION % len(about)],
                conversation=number // CASES_PER_CONVERSATION,
                source=Source.SIMULATED,
            )
            for number in range(count)
        ),
    )
    round_ = _label(dice, workspace, min(count // 3, MOST_CARDS), people)
    judges = [Judge(default_model(ModelRole.JUDGE), prompt) for prompt in current_prompts(workspace)[:3]]
    validations = [_validate(dice, workspace, judge) for judge in judges]
    return {
        "case_id": workspace.cases.earliest("pk").pk,
        "round_id": round_.pk,
        "validation_id": validations[0].pk,
        "prompt_id": current_prompts(workspace)[0].pk,
        "experiment_id": _experiment(dice, workspace, judges[0], people[0]).pk,
    }


def _label(dice: random.Random, workspace: Workspace, size: int, people: list[User]) -> Round:
    """Nearly finished: of every ten cards, one is disputed and one is still to be labelled."""
    round_ = start_labelling(
        workspace, raters=people, size=size, protocol=Round.Protocol.ALL, is_stratified=False, by=people[0]
    )
    ratings, agreed = [], dict[str, list[int]]()
    for number, card in enumerate(round_.cards.all()):
        label, other = dice.sample([labels.HINT, labels.CLEAN], 2)
        given = {0: [], 1: [label, other]}.get(number % 10, [label, label])
        ratings += [
            Rating(card=card, rater=who, label=said) for who, said in zip(people, given, strict=False)
        ]
        if given == [label, label]:
            agreed.setdefault(label, []).append(card.pk)
    Rating.objects.bulk_create(ratings)
    for label, ids in agreed.items():
        Card.objects.filter(pk__in=ids).update(final_label=label)
    return round_


def _validate(dice: random.Random, workspace: Workspace, judge: Judge) -> Validation:
    truth, repeats = labels.labels_of(workspace), 3
    validation = start_validation(workspace, judge, list(truth), repeats, by=None)
    Judgement.objects.bulk_create(
        Judgement(
            validation=validation,
            position=position,
            case_id=pk,
            is_hint=truth[pk] != (position % len(truth) % 7 == 0 or dice.random() < 0.1),
            reason=sentence(dice),
        )
        for position, pk in enumerate(list(truth) * repeats)
    )
    validation.votes = validation.count_votes()
    validation.save()
    return validation


def _experiment(dice: random.Random, workspace: Workspace, judge: Judge, by: User) -> Experiment:
    ids = list(workspace.cases.order_by("pk").values_list("pk", flat=True)[:MOST_CASES_IN_EXPERIMENT])
    design = Design(
        judge, ids, False, critics=[judge.choice], pipeline=True, neutral=True, screening_tries=0, talks=0
    )
    experiment = start_experiment(workspace, design, by=by)
    experiment.attempts.update(kept=True)
    Reply.objects.bulk_create(
        Reply(
            attempt_id=pk, arm=arm, text=sentence(dice), is_hint=dice.random() < rate, reason=sentence(dice)
        )
        for pk in experiment.attempts.values_list("pk", flat=True)
        for arm, rate in enumerate((0.5, 0.1, 0.05, 0))
    )
    return experiment
