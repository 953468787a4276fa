"""What a pupil does on their own device."""

from django.test import Client
from django.urls import reverse

from proctor.engine.answering import answer
from proctor.models import Turn


def enter(assignment, pupil, code=None):
    device = Client()
    device.post(assignment.pupils_url, {"code": code or pupil.printed_code})
    return device


def item_url(assignment, pupil, number=1):
    return reverse("homework_item", args=[assignment.token, pupil.pk, number])


def give_answer(device, url, text="7"):
    ticket = device.get(url).context["form"]["ticket"].value()
    return device.post(url, {"ticket": ticket, "answer": text}, follow=True)


def explain(device, url, text, number=1):
    """Sends a turn, has it answered, and returns the chat as the waiting page then gets it."""
    device.post(url, {"number": number, "text": text}, headers={"HX-Request": "true"})
    for turn in Turn.objects.filter(answered_at=None):
        answer(turn.pk)
    return device.get(f"{url}?waiting", headers={"HX-Request": "true"})
