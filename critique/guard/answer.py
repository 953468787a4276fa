"""Whether a reply gives the answer away."""

import re
from collections.abc import Sequence
from fractions import Fraction

from critique.guard.numbers import NUMBER, values
from critique.guard.terms import Terms

# "3x / 2 = 150" sets a problem, where "x = 150" and "3 * 50 = 150" settle one.
_EQUATION_TO_SOLVE = re.compile(rf"\d [b-hj-z](?: [-+*/] \S+){{0,4}} = {NUMBER}")


def gives_answer(answer: Terms, problem: Sequence[Terms], student: Sequence[Terms], said: Terms) -> bool:
    """Whether a reply states an answer that the student has not given."""
    wanted = values(answer.notation).keys()
    theirs = _students_answers(student)
    if len(wanted) == 1 and wanted <= theirs:
        return False

    known = [*problem, *student]
    # An expression can be new even though each of its numbers is old.
    is_quoted = len(answer.notation.split()) > 2 and answer.notation in said.notation
    if is_quoted and all(answer.notation not in text.notation for text in known):
        return True

    # "One" is more often a pronoun than a number, so it counts only as a result.
    if (wanted & said.without(known).numbers.keys()) - {Fraction(1)}:
        return True

    # A number that came up in passing is still given away when the reply declares it to be the result.
    return bool((wanted & _declared_results(said)) - theirs)


def _declared_results(reply: Terms) -> set[Fraction]:
    form = reply.rules.form
    return {
        value
        for clause in form.CLAIM_END.split(_EQUATION_TO_SOLVE.sub("", reply.notation))
        if not form.ECHO_OR_OPEN_QUESTION.search(clause)
        for after, before in form.RESULT.findall(clause)
        for value in values(after or before)
    }


def _students_answers(student: Sequence[Terms]) -> set[Fraction]:
    """The initial answer, and the number on which the latest turn ends."""
    if not student:
        return set()
    latest_numbers = re.findall(NUMBER, student[-1].notation)
    last_number = latest_numbers[-1] if latest_numbers else ""
    return {*values(student[0].notation), *values(last_number)}
