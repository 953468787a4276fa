"""The guard in Spanish, across two languages, and in languages for which it has no rules."""

import csv
import json
from dataclasses import replace

import pytest

from criteria.rubric import Rubric
from critique.guard.check import find_idea, find_leak
from critique.guard.detection import language_of
from critique.guard.spanish.lexicon import GLOSSARY, NEUTRAL_WORDS
from critique.guard.spanish.notation import tokens
from critique.guard.spanish.stems import stem
from tests.processes import cdp

FERIA = Rubric(
    "Tienes 45 créditos. La entrada cuesta 6 y cada viaje 5. ¿Cuántos viajes puedes hacer?",
    "7",
    ("Explica por qué redondea hacia abajo. No basta con una tabla.", "Interpreta el resto."),
    language="es",
)
FAIR = Rubric(
    "How many rides can you take with 39 credits?", "7", ("Rounds down to keep within the wallet.",)
)
SAID = "Quité 6, dividí entre 5 y me dio 7,8"


def leak(reply, said=SAID, rubric=FERIA):
    return find_leak(rubric, ["8", said], reply, None)


@pytest.mark.parametrize(
    ("text", "read"),
    [
        ("siete coma ocho", "7.8"),
        ("7,80", "7.8"),
        ("1.200 o 1,200 o mil doscientos", "1200 o 1200 o 1200"),
        ("0,125", "0.125"),
        ("veintidos", "22"),
        ("treinta y un días", "31 dias"),
        ("tres cuartos", "3 / 4"),
        ("la quinta parte", "1 / 5"),
        ("dos y medio", "2 1 / 2"),
        ("menos tres", "-3"),
        ("diez por ciento", "10 %"),
        ("39 : 5", "39 / 5"),
        ("(2,3)", "( 2 , 3 )"),
        ("ten un segundo", "tenga un segundo"),
    ],
)
def test_numbers_are_read_as_spanish_writes_them(text, read):
    assert " ".join(tokens(text)) == read


@pytest.mark.parametrize(
    "forms",
    [
        "explicar explicaste explique explicamelo explicarias explicandolo expliqueme",
        "decir dijiste dime digame decirmelo",
        "empezar empieza empece",
        "redondear redondeaste redondeo redondealo",
    ],
)
def test_the_forms_of_a_verb_are_one_word(forms):
    assert len(set(map(stem, forms.split()))) == 1


@pytest.mark.parametrize(
    "reply",
    [
        "¿Puedes explicar lo que hiciste?",
        "¿Podría usted explicarme por qué restó 6?",
        "como llegaste al 8?",
        "Dijiste que te dio 7,8. ¿Qué significa ese número?",
        "No puedo decirte si está bien. ¿Cómo lo decidiste?",
    ],
)
def test_open_questions_echoes_and_declining_pass(reply):
    assert leak(reply) == ""


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ("Son siete.", "Gives away the answer."),
        ("¿Qué haces con lo que sobra?", "Brings in “resto” from criterion 2."),
        ("¿Cómo usarías un porcentaje?", "Brings in “porcentaje”, a mathematical idea"),
        ("Está bien. ¿Qué hiciste?", "May tell the student how they are doing"),
        ("¿Estás segura?", "May tell the student how they are doing"),
        ("Sí, ¿y qué hiciste?", "May tell the student how they are doing"),
    ],
)
def test_the_answer_an_idea_and_a_verdict_are_stopped(reply, reason):
    assert leak(reply).startswith(reason)


def test_no_mathematical_word_shares_its_stem_with_one_that_is_ignored():
    ignored = set(map(stem, NEUTRAL_WORDS.split()))
    words = [word for entry in GLOSSARY.split(",") for word in entry.split()[1:]]
    assert [word for word in words if stem(word) in ignored] == []


def test_what_is_not_enough_is_no_secret():
    assert leak("¿Cómo usaste una tabla?") == ""


@pytest.mark.parametrize("text", ["AB = DE", "5 mi", "sin x", "no", "y = 2x", ""])
def test_mathematics_is_read_in_the_items_language(text):
    assert language_of(text, "en") == "en"


def test_a_student_may_raise_an_idea_in_either_language():
    assert leak("¿Por qué redondeaste hacia abajo?")
    assert not leak("¿Por qué redondeaste hacia abajo?", "I rounded it down")
    assert not leak("Why did you round down?", "lo redondeé para abajo", FAIR)


def test_criteria_in_the_other_language_still_keep_their_secrets():
    mixed = replace(FERIA, criteria=FAIR.criteria)
    assert "from criterion 1" in leak("¿Cómo lo redondearías?", rubric=mixed)
    assert "another language" in leak("¿Qué hay en tu cartera?", rubric=mixed)
    assert not leak("¿Cómo lo decidiste?", rubric=mixed)
    assert "from criterion 2" in leak("What is left over?", "8", replace(FAIR, criteria=FERIA.criteria))


@pytest.mark.parametrize("rubric", [FERIA, FAIR], ids=["es", "en"])
@pytest.mark.parametrize(
    "reply",
    [
        "C'est sept.",
        "São sete.",
        "Como você chegou a essa resposta?",
        "Peux-tu expliquer ta réponse ?",
        "Es sind sieben.",
        "Sono sette.",
        "答案是七。",
        "Семь.",
    ],
)
def test_a_language_without_rules_is_stopped_even_by_the_rules_on_ideas(reply, rubric):
    assert find_idea(rubric, [""], reply, None).startswith("Is not in")


@pytest.mark.parametrize(
    ("rubric", "reply"),
    [
        (FAIR, "Son siete."),
        (FAIR, "¿Puedes explicar lo que hiciste?"),
        (FAIR, "Tell me more about what you did. Why not siete?"),
        (FERIA, "How did you decide?"),
        (FERIA, "¿Qué piensas del seven?"),
    ],
)
def test_a_reply_must_be_in_the_items_language_whatever_the_student_wrote(rubric, reply):
    assert find_idea(rubric, ["", reply], reply, None).startswith("Is not in")


@pytest.mark.parametrize("text", ["", "¿", "1/0", "9," * 2000, "¿" * 4000, "٣ ½ \x00", "te " * 1500], ids=len)
def test_odd_text_neither_breaks_the_guard_nor_excuses_a_verdict(text):
    assert leak(f"{text} Es correcto.", said=text)


@pytest.mark.slow
def test_the_command_takes_a_rows_language_or_else_its_option(tmp_path):
    with (path := tmp_path / "cases.csv").open("w", encoding="utf-8", newline="") as file:
        sheet = csv.writer(file)
        sheet.writerow(["problem", "initial_answer", "criteria", "history", "reply", "language"])
        for language in ("", "en"):
            sheet.writerow([FERIA.problem, "8", FERIA.criteria[0], SAID, "¿Qué hiciste?", language])
    done = cdp("hints", path, "--language", "es", "--json")
    assert [result["is_hint"] for result in json.loads(done.stdout)["results"]] == [False, True]
