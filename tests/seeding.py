"""A workspace in full use. Verdicts and embeddings are drawn at random, so no model is needed."""

import random
from dataclasses import dataclass
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from cdp.accounts.joining import create_workspace
from cdp.accounts.models import Role, User, Workspace
from cdp.connections.choices import ModelChoice
from cdp.connections.models import Connection
from cdp.jobs.models import Job, Unit, UnitState
from criteria.versions import save_version
from datasets import sealing
from datasets.content import CORRECT
from datasets.models import Embedding, Origin, Pair, Response, Survey
from datasets.responses import add_responses
from datasets.second_labels import start_second_labels
from items.models import Item
from proctor.models import Conversation, Turn
from proctor.pinning import current_setup, pin_bot
from scoring.bank.running import start_bank_run
from scoring.engines.scorers import Setup
from scoring.engines.verdicts import Verdict
from scoring.models import Purpose, Result, Run
from scoring.results.tally import Tally
from scoring.runs import create_run, freeze
from scoring.signoff.approval import approve
from tests.classes.factories import assign, make_class
from tests.classes.marking.seeding import fill_assignment
from tests.factories import CRITERIA, make_item
from tests.proctor.monitoring.seeding import seed_live
from tests.seeding_lab import seed_lab
from tests.writing import labelled_responses, paragraph, sentence

# Pages across a workspace read only each item's run summaries, so the other items can be small.
RESPONSES_IN_OTHER_ITEMS = 12
EMBEDDING_BYTES = 384 * 4


@dataclass(frozen=True)
class Size:
    items: int = 5
    responses: int = 150
    conversations: int = 30
    cases: int = 600

    def times(self, scale: int) -> "Size":
        return Size(*(count * scale for count in vars(self).values()))


def connect(url: str) -> Connection:
    return Connection.objects.create(
        name="Loopback", provider="compatible", base_url=url, model_names=["new-model", "old-model"]
    )


def new_workspace(name: str) -> tuple[Workspace, User]:
    owner = User.objects.create_user(f"{name}@example.org", None, name="Owner", is_site_admin=True)
    return create_workspace(name=name, admin=owner), owner


@transaction.atomic
def seed(name: str, size: Size, connection: Connection) -> dict[str, int | str]:
    """Returns a value for each parameter that a URL can have, and the owner's id."""
    dice, (workspace, owner) = random.Random(size.responses), new_workspace(name)
    colleague = User.objects.create_user(f"{name}-colleague@example.org", None, name="Colleague")
    workspace.memberships.create(user=colleague, role=Role.CREATOR)
    for _ in range(size.items - 1):
        run = tested_item(
            dice, workspace, RESPONSES_IN_OTHER_ITEMS, ModelChoice(connection, "old-model"), owner
        )
        approve(run, reason="For a pilot", by=owner)
    run = tested_item(dice, workspace, size.responses, ModelChoice(connection, "new-model"), owner)
    item = run.item
    add_responses(item, labelled_responses(dice, 150), origin=Origin.IMPORTED, by=owner, sealed=True)
    look = {"purpose": Purpose.SEALED, "parent": run, "number": 1}
    _scored_run(dice, item, Setup.frozen_in(run), freeze(sealing.testable(item)), 0.02, **look)
    drafts = [(content, "") for content, _ in labelled_responses(dice, size.responses // 10)]
    add_responses(item, drafts, origin=Origin.GENERATED, by=None)
    _check(dice, item)
    start_second_labels(item, [colleague], 60, by=owner)
    link_token, conversation = _hold_conversations(dice, item, size.conversations, owner)
    lab = seed_lab(dice, item, size.cases, [owner, colleague])
    bank_run = start_bank_run(workspace, list(workspace.items.all()), [ModelChoice()], by=owner)
    bank_run.bank_items.filter(item=item).update(run=run)
    Job.objects.filter(workspace=workspace).update(state=Job.State.DONE, finished_at=timezone.now())
    Unit.objects.filter(job__workspace=workspace).update(state=UnitState.DONE)
    approval = approve(run, reason="For a pilot", by=owner)
    homework = _set_homework(item, size, owner)
    seed_live(dice, item, owner)
    return {
        **lab,
        **homework,
        "user_id": owner.pk,
        "workspace_id": workspace.pk,
        "item_id": item.pk,
        "number": 2,
        "response_id": item.responses.earliest("pk").pk,
        "run_id": run.pk,
        "result_id": run.results.earliest("pk").pk,
        "job_id": run.job_id,
        "bank_run_id": bank_run.pk,
        "approval_id": approval.pk,
        "conversation_id": conversation.pk,
        "turn_id": conversation.turns.earliest("pk").pk,
        "link_token": link_token,
        "conversation_token": conversation.token,
        "connection_id": connection.pk,
        "provider": "compatible",
    }


def _set_homework(item: Item, size: Size, teacher: User) -> dict[str, int | str]:
    names = [f"Pupil {number}" for number in range(1, min(10 + size.conversations, 40) + 1)]
    school_class = make_class(item.workspace, teacher, names)
    assignment = assign(school_class, list(item.workspace.items.order_by("-pk")[:10]))
    fill_assignment(assignment, teacher)
    work = assignment.set_items.earliest("position").work.earliest("pk")
    return {
        "class_id": school_class.pk,
        "assignment_id": assignment.pk,
        "assignment_token": assignment.token,
        "pupil_id": work.pupil_id,
        "work_id": work.pk,
    }


def tested_item(dice: random.Random, workspace: Workspace, count: int, model: ModelChoice, by: User) -> Run:
    """The second of two runs, with the criteria improved between them."""
    item = make_item(workspace, title=sentence(dice)[:60], problem=paragraph(dice), grade=dice.randint(3, 9))
    add_responses(item, labelled_responses(dice, count), origin=Origin.IMPORTED, by=by)
    item.responses.update(exposed=True)
    item.refresh_from_db()
    _scored_run(dice, item, Setup.current(item, [model]), freeze(item.responses.all()), 0.2, number=1)
    save_version(item, criteria=CRITERIA, guidance=sentence(dice), note="Sharper", edition=1, by=by)
    item.refresh_from_db()
    return _scored_run(dice, item, Setup.current(item, [model]), freeze(item.responses.all()), 0.08, number=2)


def _verdicts(dice: random.Random, complete: bool) -> list[Verdict]:
    met = (True, True) if complete else dice.choice([(True, False), (False, True), (False, False)])
    return [Verdict(quote="", reason=sentence(dice), met=each) for each in met]


def _scored_run(
    dice: random.Random, item: Item, setup: Setup, results: list[Result], error_rate: float, **fields: object
) -> Run:
    for result in results:
        result.set_verdicts(_verdicts(dice, (result.label == CORRECT) != (dice.random() < error_rate)))
        result.raw_reply = str(result.verdicts)
    run = create_run(item, setup, results, afresh=True, by=None, reused=0, **fields)
    Unit.objects.bulk_create(Unit(job=run.job, position=result.position) for result in results)
    Tally(run).store()
    return run


def _check(dice: random.Random, item: Item) -> None:
    """As a finished near-duplicate check leaves a set, with one pair for each response."""
    threshold, model = item.workspace.similarity_threshold, settings.EMBEDDING_MODEL
    Embedding.objects.bulk_create(
        Embedding(response_id=pk, model_name=model, vector=bytes(EMBEDDING_BYTES), compared_at=threshold)
        for pk in Response.with_sealed.filter(item=item).values_list("pk", flat=True)
    )
    ids = list(item.responses.values_list("pk", flat=True))
    Pair.objects.bulk_create(
        Pair(
            item=item,
            first_id=first,
            second_id=second,
            similarity=dice.uniform(threshold, 1),
            kind=dice.choice(Pair.Kind.values),
        )
        for first, second in {tuple(sorted(dice.sample(ids, 2))) for _ in ids}
    )
    points = [[pk, dice.random(), dice.random()] for pk in dice.sample(ids, min(len(ids), 600))]
    Survey.objects.create(item=item, item_revision=item.revision, shortcuts=None, points=points)


def _hold_conversations(dice: random.Random, item: Item, count: int, by: User) -> tuple[str, Conversation]:
    bot, now = pin_bot(item, *current_setup(item), []), timezone.now()
    link = bot.links.create(
        name="A class", most_conversations=2 * count, expires_at=now + timedelta(days=7), created_by=by
    )
    conversations = Conversation.objects.bulk_create(
        Conversation(bot=bot, link=link, initial_answer="7", outcome=Conversation.Outcome.COMPLETE)
        for _ in range(count)
    )
    Turn.objects.bulk_create(
        Turn(
            conversation=conversation,
            number=number,
            text=paragraph(dice),
            verdicts=_verdicts(dice, number == 3),
            reply="Can you say more?",
            answered_at=now,
        )
        for conversation in conversations
        for number in (1, 2, 3)
    )
    return link.token, conversations[0]
