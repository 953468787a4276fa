"""A whole class's finished homework, stored in bulk."""

import random

from django.utils import timezone

from cdp.classes.models import Override, PupilWork
from proctor.models import Conversation, Turn
from scoring.engines.verdicts import Verdict

SAID = "I divided 39 by 5 and got 7.8, and then I thought about what the {} left over could be used for."
REASON = "The pupil divides and rounds down, but does not say why a part of a ride cannot be bought."


def fill_assignment(assignment, teacher, turns=4):
    """Every pupil takes all their turns on every item, and the teacher overrides one mark in ten."""
    dice = random.Random(0)
    pupils = list(assignment.school_class.pupils.all())
    for set_item in assignment.set_items.all():
        link = set_item.link
        conversations = Conversation.with_classes.bulk_create(
            Conversation(bot=link.bot, link=link, initial_answer="7", outcome="turn_limit") for _ in pupils
        )
        Turn.objects.bulk_create(
            _turn(dice, conversation, number)
            for conversation in conversations
            for number in range(1, turns + 1)
        )
        work = PupilWork.objects.bulk_create(
            PupilWork(pupil=pupil, set_item=set_item, conversation=conversation)
            for pupil, conversation in zip(pupils, conversations, strict=True)
        )
        Override.objects.bulk_create(
            Override(work=each, criterion=1, met=True, by=teacher) for each in work[::10]
        )


def _turn(dice, conversation, number):
    text = SAID.format(dice.randrange(100))
    verdicts = [
        Verdict(quote=text[:40], reason=REASON, met=dice.random() < 0.7)
        for _ in conversation.bot.rubric.criteria
    ]
    return Turn(
        conversation=conversation,
        number=number,
        text=text,
        verdicts=verdicts,
        reply="Can you say more?",
        answered_at=timezone.now(),
    )
