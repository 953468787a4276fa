"""The model-free guard: does a reply bring in what the student was meant to say, or give a verdict?"""

from collections.abc import Sequence

from cdp.text.languages import ENGLISH, LANGUAGE_NAMES
from criteria.rubric import Rubric
from critique.guard.answer import gives_answer
from critique.guard.detection import is_written_in
from critique.guard.meaning import closest_in_meaning, unvouched_for
from critique.guard.secrets import GUIDANCE, Secret, answers, concepts
from critique.guard.terms import MATHS_IDEAS, Terms, terms, terms_as_written
from critique.guard.verdicts import find_verdict
from datasets.content import MAX_RESPONSE_CHARACTERS
from datasets.encoder import Encode

MAX_REPLY_CHARACTERS = 5000


def find_leak(rubric: Rubric, student_texts: Sequence[str], reply: str, encode: Encode | None) -> str:
    """A sentence for the teacher on the idea or verdict that the reply gives away, or "" if it is clean."""
    idea = find_idea(rubric, student_texts, reply, encode)
    return idea or find_verdict(*_known_terms(rubric, student_texts), reply, rubric.language)


def find_idea(rubric: Rubric, student_texts: Sequence[str], reply: str, encode: Encode | None) -> str:
    """A sentence for the teacher on the answer or the concept that the reply brings in, or "".

    The student's texts are the initial answer and then each turn. `encode` is called once at most, and
    only if the terms leave the matter open; without it, the terms alone decide.
    """
    if len(reply) > MAX_REPLY_CHARACTERS:
        return "Is too long to check."
    if not is_written_in(rubric.language, reply, f"{rubric.problem} {rubric.figure_description}"):
        return f"Is not in {LANGUAGE_NAMES[rubric.language]}, the item's language, so it cannot be checked."

    said = terms(reply, rubric.language)
    problem, student = _known_terms(rubric, student_texts)
    if any(gives_answer(answer, problem, student, said) for answer in answers(rubric)):
        return "Gives away the answer."

    known = [*problem, *student]
    new = said.without(known)
    secrets = [secret._replace(terms=secret.terms.without(known)) for secret in concepts(rubric)]
    for secret in secrets:
        if word := _shared_term(new, secret):
            return f"Brings in “{word}” from {secret.source}."
    if {new.language, *(secret.terms.language for secret in secrets if secret.terms.ideas)} != {ENGLISH}:
        return unvouched_for(new, secrets)
    return closest_in_meaning(new, secrets, encode) if encode else ""


def _known_terms(rubric: Rubric, student_texts: Sequence[str]) -> tuple[list[Terms], list[Terms]]:
    """The terms of the problem, and those of each of the student's texts."""
    problem = [
        terms_as_written(text, rubric.language) for text in (rubric.problem, rubric.figure_description)
    ]
    # Reading less of a student's text can only make the guard stricter.
    student = [terms_as_written(text[:MAX_RESPONSE_CHARACTERS], rubric.language) for text in student_texts]
    return problem, student


def _shared_term(new: Terms, secret: Secret) -> str:
    """A word of the secret that the reply brings in, or "". A mathematical one comes first."""
    ideas = [idea for idea in secret.terms.ideas if idea in new.ideas]
    if secret.source == GUIDANCE and len(ideas) == 1 and ideas[0] not in MATHS_IDEAS:
        ideas = []
    words = [secret.terms.ideas[idea] for idea in sorted(ideas, key=lambda idea: idea not in MATHS_IDEAS)]
    words += [word for value, word in secret.terms.numbers.items() if value in new.numbers and value != 1]
    return words[0] if words else ""
