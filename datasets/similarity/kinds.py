"""How two responses that an embedding finds close differ.

Only a retyping is a duplicate. Meaning differs where mathematical ideas, negations or the roles that
words play do. Any other change of wording may or may not matter, so such a pair is only close.
"""

from typing import Literal, get_args

from cdp.text.notation import doubtful_signs, is_number
from cdp.text.opposites import OPPOSITES_BY_MEANING
from cdp.text.vocabulary import IDEAS, OPERATIONS
from datasets.content import Content
from datasets.similarity.reading import ComparedText, read, without_typos
from datasets.similarity.retyping import is_retyping

# From the least difference to the greatest.
Kind = Literal["duplicate", "close", "numbers_differ", "meaning_differs"]

_NEGATING_PREFIXES = ("un", "in", "im", "ir", "non", "dis")
_TWO_WAY_LINKS = {"+", "*", "="}
_ANSWER_FILLERS = {"the", "it", "is", "i", "think", "answer"}


def kind_of(first: Content, second: Content) -> Kind:
    """The kind of a close pair: its answers' or its explanations', whichever differ more."""
    kinds = {
        _answer_kind(read(first.initial_answer), read(second.initial_answer)),
        _explanation_kind(read(" . ".join(first.student_turns)), read(" . ".join(second.student_turns))),
    }
    kind = max(kinds, key=get_args(Kind).index)
    return "close" if kind == "duplicate" and _signs(first) != _signs(second) else kind


def _signs(content: Content) -> list[str]:
    return doubtful_signs(" . ".join([content.initial_answer, *content.student_turns]))


def _answer_kind(one: ComparedText, other: ComparedText) -> Kind:
    if one.words == other.words:
        return "duplicate"
    if not one.words or not other.words:
        return "close"

    kind = _explanation_kind(one, other)
    if not one.numbers or not other.numbers:
        # With no number to go by, every word counts: "Shop A" is not "Shop B".
        one, other = without_typos(one, other)
        same_words = set(one.words) - _ANSWER_FILLERS == set(other.words) - _ANSWER_FILLERS
        return kind if same_words else "meaning_differs"

    if _is_bare_number(one) or _is_bare_number(other):
        # "12" agrees with "12 metres" and "x = 12", but not with "x > 12".
        if set(one.operations) - {"/"} != set(other.operations) - {"/"} or len(one.negated + other.negated):
            return "meaning_differs"
        return _wording_kind(one, other) if _same_numbers(one, other) else "numbers_differ"
    return kind


def _is_bare_number(answer: ComparedText) -> bool:
    return all(is_number(word) or word == "/" for word in answer.words)


def _explanation_kind(one: ComparedText, other: ComparedText) -> Kind:
    one, other = without_typos(one, other)
    if one.clauses == other.clauses:
        return _wording_kind(one, other) if one.numbers == other.numbers else "close"
    if any(differ(one, other) for differ in (_operations_differ, _ideas_differ, _negations_differ, _swapped)):
        return "meaning_differs"
    return _wording_kind(one, other) if _same_numbers(one, other) else "numbers_differ"


def _wording_kind(one: ComparedText, other: ComparedText) -> Kind:
    return "duplicate" if is_retyping(one, other) else "close"


def _operations_differ(one: ComparedText, other: ComparedText) -> bool:
    if one.brackets != other.brackets and one.numbers == other.numbers:
        return True
    if one.operations == other.operations:
        return False
    # A fraction against a decimal or a whole number is a matter of numbers, and no extra division.
    return len(one.values) != len(other.values) or one.value_operations != other.value_operations


def _ideas_differ(one: ComparedText, other: ComparedText) -> bool:
    if ((one.meanings ^ other.meanings) & IDEAS) - OPERATIONS:
        return True
    if len(one.letters) == len(other.letters) and sorted(one.letters) != sorted(other.letters):
        return True
    for here, there in ((one, other), (other, one)):
        for word in here.meanings - there.meanings:
            if any(
                there.counts[opposite] > here.counts[opposite]
                for opposite in OPPOSITES_BY_MEANING.get(word, ())
            ):
                return True
        for word in here.spellings - there.spellings:
            if len(word) > 3 and any(prefix + word in there.spellings for prefix in _NEGATING_PREFIXES):
                return True
    return False


def _negations_differ(one: ComparedText, other: ComparedText) -> bool:
    if len(one.negated) != len(other.negated):
        return True
    # A word that only one of them uses may be a synonym, so it cannot show that a negation has moved.
    shared = one.meanings & other.meanings
    return any(
        mine != theirs and mine in shared and theirs in shared
        for mine, theirs in zip(one.negated, other.negated, strict=True)
    ) and sorted(one.negated) != sorted(other.negated)


def _swapped(one: ComparedText, other: ComparedText) -> bool:
    """Whether words have taken each other's roles, or one idea has replaced another used elsewhere."""
    shared = one.meanings & other.meanings
    mine, theirs = ([word for word in side.outline if word in shared] for side in (one, other))
    if len(mine) != len(theirs):
        return False
    moved = [index for index, word in enumerate(mine) if word != theirs[index]]
    if len(moved) == 1:
        return {mine[moved[0]], theirs[moved[0]]} <= IDEAS
    changes = {(mine[index], theirs[index]) for index in moved}
    if not 0 < len(changes) <= 4 or any((new, old) not in changes for old, new in changes):
        return False
    if all(is_number(old) for old, _ in changes):
        return False
    # Neighbours, and the two sides of a sum, a product or an equation, can change places freely.
    return bool(set(mine[moved[0] : moved[-1]]) - {old for old, _ in changes} - _TWO_WAY_LINKS)


def _same_numbers(one: ComparedText, other: ComparedText) -> bool:
    if one.numbers == other.numbers:
        return True
    # "2/4" and "1/2" are different steps, so values decide only between different forms of a number.
    return len(one.values) == len(other.values) and all(
        mine == theirs or (mine.form != theirs.form and mine.size == theirs.size)
        for mine, theirs in zip(one.values, other.values, strict=True)
    )
