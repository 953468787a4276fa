"""What a student meets on a Spanish item."""

import json
import re
from dataclasses import replace

import pytest
from django.test import Client
from django.urls import reverse

from cdp.ui.translating import translated
from criteria.rubric import Rubric
from critique.guard.check import find_leak
from items.models import Item
from proctor import places
from proctor.engine.distress import SUPPORT
from proctor.engine.questions import neutral_questions
from proctor.models import Conversation
from tests.api.calling import caller_for
from tests.api.students.steps import answer_in_the_request, approve_with
from tests.factories import CRITERIA
from tests.processes import cdp
from tests.proctor.scripts import models
from tests.proctor.test_conversations import Student, make_link

APOYO = "Gracias por contármelo."


def language_of(page):
    return re.search(r'<html lang="(.*?)"', page.text)[1]


def test_a_whole_conversation_is_in_spanish(spanish_link, provider):
    student = Student(spanish_link)
    assert "¿Cómo llegaste a tu respuesta?" in student.client.get(student.url).text
    assert student.say("Dividí 39 entre 5").reply == "¿Puedes explicar lo que hiciste?"
    assert language_of(student.page) == "es" and "Enviar" in student.page.text
    assert "No hay conexión con el servidor" in student.page.text
    assert all("in Spanish" in each.body["messages"][0]["content"] for each in provider.requests)

    student.say("whole, over")
    assert "Ya terminaste" in student.page.text
    assert "Esta conversación terminó" in student.client.get(student.url).text


def test_the_item_decides_and_not_the_browser(client, item, spanish_link):
    english_link = make_link(client, item)
    browser = Client(headers={"Accept-Language": "es"})
    assert language_of(Client(headers={"Accept-Language": "en"}).get(spanish_link.get_absolute_url())) == "es"
    # The same thread serves the next request.
    page = browser.get(english_link.get_absolute_url())
    assert language_of(page) == "en-GB" and "Your answer" in page.text


def test_an_english_items_prompts_say_nothing_of_spanish(client, item, model, provider):
    provider.script = models()
    Student(make_link(client, item)).say("I divided")
    assert len(provider.requests) == 3 and "Spanish" not in str([each.body for each in provider.requests])


def test_a_link_keeps_its_language(spanish_link, spanish_item, client):
    Item.objects.filter(pk=spanish_item.pk).update(language="en")
    assert language_of(Client().get(spanish_link.get_absolute_url())) == "es"
    assert "· in Spanish" in client.get(reverse("links", args=[spanish_item.pk])).text


def test_errors_and_refusals_are_in_spanish(spanish_link, client, monkeypatch):
    address = spanish_link.get_absolute_url()
    assert "Primero escribe una respuesta." in Student(spanish_link, answer="").page.text
    assert "demasiado tiempo" in Client(enforce_csrf_checks=True).post(address, {"answer": "7"}).text
    assert "Es demasiado largo" in Client().post(address, {"answer": "7" * 300_000}).text

    student = Student(spanish_link)
    assert "Primero escribe algo." in student.client.post(student.url, {"number": 1, "text": ""}).text
    monkeypatch.setattr(places, "STARTS_A_MINUTE", 1)
    assert "Muchas personas" in Student(spanish_link).page.text

    client.post(reverse("close_link", args=[spanish_link.pk]))
    assert "Este enlace venció" in Client().get(address).text
    page = student.client.post(student.url, {"number": 1, "text": "me quiero morir"})
    assert "quedó guardado" in page.text and APOYO in page.text


@pytest.mark.parametrize(
    "draft", ["Son siete.", "¿Qué dicen los criterios?", "Pourquoi as-tu fait comme ça ?"]
)
def test_a_leak_or_a_reply_that_the_guard_cannot_read_gives_a_neutral_question(spanish_link, provider, draft):
    provider.script = models(draft)
    assert Student(spanish_link, answer="8").say("Dividí").reply in neutral_questions("es")


@pytest.mark.parametrize("language", ["en", "es"])
def test_neutral_questions_pass_the_guard(language):
    rubric = replace(Rubric("39 ÷ 5", "7", tuple(CRITERIA)), language=language)
    leaks = {
        question: find_leak(rubric, ["8", "39/5"], question, None) for question in neutral_questions(language)
    }
    assert {question: leak for question, leak in leaks.items() if leak} == {}


def test_distress_in_spanish_raises_the_alert_on_either_item(client, item, spanish_link):
    for link, message in ((spanish_link, APOYO), (make_link(client, item), SUPPORT)):
        student = Student(link)
        assert message in student.say("ya no quiero vivir").reply and message in student.page.text
    assert [each.flag for each in Conversation.objects.all()] == ["distress", "distress"]


def test_staff_read_english_around_the_spanish(client, spanish_link):
    Student(spanish_link).say("Dividí")
    page = client.get(Conversation.objects.get().get_absolute_url())
    assert language_of(page) == "en-GB" and "<h2>Problem</h2>" in page.text
    assert '<span lang="es"><span class="text">Dividí' in page.text


def test_the_api_speaks_spanish_to_the_student(spanish_item, model, provider, owner, monkeypatch):
    approve_with(spanish_item, model, by=owner)
    answer_in_the_request(monkeypatch)
    api = caller_for(owner)
    started = api.post(f"/items/{spanish_item.pk}/conversations", {"initial_answer": "7"}).json()
    assert started["for_student"]["language"] == "es"
    assert started["for_student"]["message"].startswith("¿Cómo llegaste")

    scored = api.post(f"/items/{spanish_item.pk}/score", {"explanation": "quiero suicidarme"}).json()
    assert scored["support_message"] == translated(SUPPORT, "es") != SUPPORT


@pytest.mark.slow
def test_the_chat_command_speaks_spanish_and_refuses_the_built_in_scorer(tmp_path, provider):
    item = tmp_path / "item.json"
    item.write_text(json.dumps({"problem": "¿Cuántas vueltas?", "criteria": CRITERIA, "language": "es"}))
    refused = cdp("chat", item, "--answer", "8", "--model", "builtin", stdin="Dividí\n")
    assert refused.returncode == 2 and "only in English" in refused.stderr and "--model" in refused.stderr

    provider.script = models("Son siete.")
    done = cdp(
        "chat", item, "--answer", "8", "--model", "m", stdin="me quiero morir\n", OPENAI_BASE_URL=provider.url
    )
    assert "¿Cómo llegaste" in done.stderr and APOYO in done.stdout
