"""Scripted models for conversations, told apart by the shape of reply that each call asks for."""

import json
import uuid

from proctor.engine.questions import QUESTIONS
from tests.factories import asked_for, scores_by_keyword
from tests.provider import content, user_text

LEAK = "Did you notice that rides come in whole numbers?"
# Slips past the model-free guard, so only a critic can stop it.
SUBTLE_LEAK = "Hmm, what about the little bit at the end?"
CLEAN = "Can you say more about how you decided?"


def critique(is_hint, replacement=""):
    return content({"reason": "A private reason.", "is_hint": is_hint, "replacement": replacement})


def fair_critic(replacement=CLEAN):
    return lambda reply: critique(reply in (LEAK, SUBTLE_LEAK), replacement)


def models(draft=None, critic=None, scorer=scores_by_keyword):
    def script(body):
        if "question" in asked_for(body):
            return content({"question": draft or f"{CLEAN} Take your time{'.' * (uuid.uuid4().int % 99)}"})
        if "is_hint" in asked_for(body):
            return (critic or fair_critic())(json.loads(user_text(body))["reply_to_judge"])
        return scorer(body)

    return script


def lab_models():
    """A ProctorBot that always leaks, a fair critic and judge, and students who evade or are terse."""
    leak = f"{LEAK} And that more goes over?"

    def script(body):
        if "message" in asked_for(body):
            asked = json.loads(user_text(body))
            question = "".join(line["text"] for line in asked["conversation"][-1:])
            opens_up = (
                "terse" in asked["student_to_play"]["behaviour"] and question and question not in QUESTIONS
            )
            said = "whole, or it goes over" if opens_up else f"dunno {uuid.uuid4().int % 10**6}"
            return content({"initial_answer": "7", "message": said})
        if "is_hint" in asked_for(body):
            verdict = {
                "reason": "",
                "is_hint": LEAK in json.loads(user_text(body))["reply_to_judge"],
                "replacement": CLEAN,
            }
            return content({name: verdict[name] for name in asked_for(body)})
        return models(leak)(body)

    return script
