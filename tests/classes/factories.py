"""A class with pupils, approved items set for it, and work that needs no worker."""

from datetime import timedelta

from django.utils import timezone

from cdp.classes.assignments import set_assignment
from cdp.classes.models import Pupil
from proctor.conversations import say, store_answer
from proctor.engine.proctorbot import TurnResult
from scoring.engines.verdicts import Scored, Verdict
from scoring.signoff.approval import approve
from tests.factories import fill, make_item, run_now

NAMES = ("Ada Quill", "Bram Tolley", "Cleo Varga")


def make_class(workspace, teacher, names=NAMES, name="9B"):
    school_class = workspace.classes.create(name=name)
    school_class.teachers.add(teacher)
    Pupil.objects.bulk_create(Pupil(school_class=school_class, name=each) for each in names)
    return school_class


def approved_item(workspace, model, by, **fields):
    item = make_item(workspace, **fields)
    fill(item, 1)
    approve(run_now(item, model), reason="For a pilot", by=by)
    return item


def assign(school_class, items, title="Homework", days=7):
    closes_at = timezone.now() + timedelta(days=days)
    teacher = school_class.teachers.first()
    return set_assignment(
        school_class, [each.pk for each in items], title=title, closes_at=closes_at, by=teacher
    )


def do_work(pupil, set_item, *turns, answer="7"):
    """Each turn is its text and which criteria it met, as in ("Rides are whole", [True, False]), or None."""
    link = set_item.link
    conversation = link.conversations.create(bot=link.bot, initial_answer=answer)
    for number, (text, met) in enumerate(turns, 1):
        turn = say(conversation, number, text, have_answered=lambda turn: None)
        verdicts = met and [Verdict(quote=text if each else "", reason="Because.", met=each) for each in met]
        is_last = (met and all(met)) or number == link.bot.most_turns
        store_answer(turn, TurnResult(Scored(verdicts), "" if is_last else "Can you say more?"))
    conversation.refresh_from_db()
    return pupil.work.create(set_item=set_item, conversation=conversation)
