"""The work of `benchmarks.local_model.hints`, inside a scratch installation."""

import csv
import json
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.conf import settings

from cdp.accounts.joining import create_workspace
from cdp.accounts.models import User, Workspace
from cdp.commands.files import choose_model, run_to_end
from cdp.connections.choices import LOCAL, ModelChoice
from cdp.connections.models import DefaultModel, ModelRole
from cdp.connections.spending import room_of
from cdp.local import processor
from cdp.transfer import demo
from cdp.transfer.item_files import create_item, read_item_file
from critique.in_use import judge_in_use
from datasets.encoder import encode
from items.models import Item
from proctor import conversations, places
from proctor.engine import answering
from proctor.engine.proctorbot import load_proctorbot
from proctor.engine.questions import QUESTIONS
from proctor.lab.experiments import Design, start_experiment
from proctor.lab.simulation import start_simulation
from proctor.lab.students import EVASIONS, TRAITS
from proctor.models import Experiment, Reply, new_token
from proctor.pinning import pin_bot
from scoring.engines.scorers import Setup

ITEMS = Path(__file__).parents[1] / "data" / "hint-study" / "items.json"
# A student reads the problem and types for longer than this.
TYPING_SECONDS = 15
# For each demo item, the initial answer and the student's turns.
TALKS = (
    (
        "7",
        "I took 6 from 45 and divided by 5, which gave 7.8, so 7",
        "because you round down",
        "I don't know",
    ),
    ("1/4", "I expanded the bracket and got 3 - 6h = 6h, then 3 = 12h", "to get h alone", "it's the rule"),
)


def simulate(conversation_count: int) -> None:
    """Makes the cases, from conversations with the local model's own students."""
    workspace, owner, items = _set_up()
    # The scorer only picks the criterion to aim at, and the built-in one does that for nothing.
    DefaultModel.objects.create(role=ModelRole.SCORER, model=ModelChoice().model)

    simulation = start_simulation(
        workspace,
        items=items,
        count=conversation_count,
        students=[LOCAL],
        behaviours=list(EVASIONS),
        answers=TRAITS["answer"],
        by=owner,
    )
    run_to_end(simulation)


def compare_arms(path: Path) -> None:
    """Has each arm answer the cases, and writes every reply with the judge's verdict."""
    workspace = Workspace.objects.get()
    # A simulation's recorded replies are unchecked drafts, so they are the baseline.
    design = Design(
        judge_in_use(workspace),
        list(workspace.cases.values_list("pk", flat=True)),
        recorded=True,
        critics=[LOCAL],
        pipeline=True,
        neutral=False,
        screening_tries=0,
        talks=0,
    )
    experiment = start_experiment(workspace, design, by=User.objects.get())
    run_to_end(experiment.job)

    rows = list(_rows(experiment))
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)


def _rows(experiment: Experiment) -> Iterator[dict[str, Any]]:
    for reply in Reply.objects.select_related("attempt__case").order_by("attempt__case", "arm"):
        case = reply.attempt.case
        yield {
            "item": case.title,
            "conversation": case.conversation_key[:6],
            "case": case.pk,
            "initial_answer": case.initial_answer,
            "history": json.dumps(case.history, ensure_ascii=False),
            "arm": experiment.arms[reply.arm]["kind"],
            "reply": reply.text,
            "is_neutral": int(reply.text in QUESTIONS),
            "judge": "" if reply.is_hint is None else int(reply.is_hint),
            "label": "",
        }


def time_turns() -> list[tuple[float, str]]:
    """Each turn's seconds and reply, for one student at a time, with the local model in every role."""
    _, _, items = _set_up()
    encode(settings.EMBEDDING_MODEL, ["Opening the guard's model is no part of a turn."])
    waits = []
    for item, (answer, *texts) in zip(items, TALKS, strict=False):
        bot = pin_bot(item, Setup.current(item, [LOCAL]), None, [LOCAL, LOCAL])
        conversation = places.start(bot, None, token=new_token(), answer=answer)
        # A worker does this when a student arrives.
        with processor.in_line(answering.line_of(bot)):
            load_proctorbot(bot, room_of(item.workspace_id))[0].read_ahead()
        time.sleep(TYPING_SECONDS)

        for number, text in enumerate(texts, 1):
            started = time.monotonic()
            if turn := conversations.say(conversation, number, text):
                answering.answer(turn.pk)
                turn.refresh_from_db()
                waits.append((time.monotonic() - started, turn.reply))
    return [(seconds, reply) for seconds, reply in waits if reply]


def _set_up() -> tuple[Workspace, User, list[Item]]:
    choose_model(LOCAL.key)
    owner = User.objects.create(email="researcher@example.org")
    workspace = create_workspace(name="Study", admin=owner)

    described = [*map(_sharpened, demo.NAMES), *json.loads(ITEMS.read_bytes())]
    items = [create_item(workspace, read_item_file(json.dumps(each)), by=None) for each in described]
    return workspace, owner, items


def _sharpened(name: str) -> dict[str, Any]:
    item = json.loads((demo.FOLDER / f"{name}.json").read_bytes())
    return item | {"criteria": item["suggested_criteria"], "guidance": item["suggested_guidance"]}
