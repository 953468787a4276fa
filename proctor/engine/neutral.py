"""Questions that give nothing away, whatever the item."""

import random

from critique.guard.check import find_leak
from critique.scene import Scene

OPENING = "How did you get your answer? Explain your thinking in your own words."
CLOSING = "Thank you for explaining your thinking. You have finished, and can close this page."

QUESTIONS = (
    "Thanks. Can you tell me more about why you did it that way?",
    "How would you explain this to a classmate who has not seen it before?",
    "What makes you sure of your answer?",
    "Pick one step that you took. Why does it work?",
    "Suppose that a friend disagreed with you. What would you say to convince them?",
    "Is there anything that you thought about but have not written down yet?",
    "Can you take me through it again, saying why as you go?",
    "What was the most important thing that you noticed, and why did it matter?",
    "How did you decide what to do first?",
    "I am interested in your own thinking, even if you are unsure. What else can you tell me?",
)


def stock_questions(scene: Scene) -> list[str]:
    """Those not yet asked, in an order that varies from student to student."""
    asked = scene.said_by("proctor")
    fresh = [question for question in QUESTIONS if question not in asked] or QUESTIONS
    return random.Random(str(scene.student_texts)).sample(fresh, len(fresh))


def neutral_question(scene: Scene) -> str:
    questions = stock_questions(scene)
    # A plain word such as "first" or "sure" can be the very idea that an item's criteria ask for.
    safe = (each for each in questions if not find_leak(scene.rubric, scene.student_texts, each, None))
    return next(safe, questions[0])
