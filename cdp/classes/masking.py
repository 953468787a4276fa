"""Keeps a class's names out of what its pupils write, before any of it is stored or sent to a model.

A name becomes "[name A]". The word itself is kept with the pupil's work, so that they and their teacher still
read what was written, which matters most when a pupil says who is hurting them.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache
from string import ascii_uppercase

from cdp.classes.everyday_words import EVERYDAY, MATHEMATICAL, PARTICLES

_WORD = re.compile(r"[^\W\d_](?:[^\W\d_]|[\u0300-\u036f])*")
_WITHIN_A_NAME = re.compile(r"[ '’-]|, ")
_MASK = re.compile(r"\[name [A-Z]+\]")

_INTRODUCTION = re.compile(
    r"\b(name is|name['’]?s|i['’]?m|i am|me llamo|nombre es|soy|friend|amig[oa]) $", re.I
)
_PERSON_FOLLOWS = re.compile(r"\b(ask|asked|told|copied|me and|yo y) $", re.I)
_PERSON_CAME = re.compile(r" (said|says|told|helped|showed|thinks|and i|and me|dijo|dice|me|y yo)\b", re.I)
# Not "a", which in Spanish comes before a person.
_THING_FOLLOWS = re.compile(r"\b(the|el|la) $", re.I)
_FIGURE_FOLLOWS = re.compile(r"(angles?|[aá]ngulos?|\barco?|lateral|[∠△Δ]) ?$", re.I)
_RELATION_CAME = re.compile(r" ?[=≅∼~]")
_MID_SENTENCE = re.compile(r"[\w,] $")
_LOOK_BACK = 12


def mask(text: str, names: Iterable[str], item_text: str, typed_names: list[str]) -> str:
    """Replaces the names in a text, and adds new ones to `typed_names`. The item's own words stay."""
    pieces, done = [], 0
    own_words = set(words_of(item_text))
    for run in _runs(text, [_spellings(name) for name in names]):
        if _is_a_person(run, own_words):
            start, end = run[0].start(), run[-1].end()
            if text[start:end] not in typed_names:
                typed_names.append(text[start:end])
            pieces += [text[done:start], _mask_for(typed_names.index(text[start:end]))]
            done = end
    return "".join([*pieces, text[done:]])


def unmask(text: str, typed_names: list[str]) -> str:
    """The text as it was typed, for its writer and their teacher. An erased name stays masked."""
    by_mask = {_mask_for(position): name for position, name in enumerate(typed_names) if name}
    return _MASK.sub(lambda found: by_mask.get(found[0], found[0]), text)


def without_name(typed_names: list[str], name: str) -> list[str]:
    """Blanks each typed name that shares a word with this one."""
    erased = _spellings(name) - PARTICLES
    return [typed if erased.isdisjoint(words_of(typed)) else "" for typed in typed_names]


def words_of(text: str) -> list[str]:
    return [_plain(word) for word in _WORD.findall(text)]


@lru_cache(maxsize=20_000)
def _plain(word: str) -> str:
    letters = unicodedata.normalize("NFKD", word.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def _spellings(name: str) -> set[str]:
    """A name's words, and those that people run together, as in "obrien" and "adaquill"."""
    run_together = ["".join(words_of(part)) for part in (name, *name.split())]
    return {*words_of(name), *run_together}


def _mask_for(position: int) -> str:
    before, last = divmod(position, len(ascii_uppercase))
    return f"[name {'Z' * before}{ascii_uppercase[last]}]"


def _runs(text: str, pupils: list[set[str]]) -> Iterator[list[re.Match]]:
    """Each stretch of neighbouring words that all belong to one pupil's name."""
    known = set().union(*pupils)
    run: list[re.Match] = []
    for word in _WORD.finditer(text):
        is_latex = text.endswith("\\", 0, word.start())
        if is_latex or _plain(word[0]) not in known:
            continue
        if run and not _continues(run, word, pupils):
            yield from _trimmed(run)
            run = []
        run.append(word)
    yield from _trimmed(run)


def _continues(run: list[re.Match], word: re.Match, pupils: list[set[str]]) -> bool:
    so_far = {_plain(each[0]) for each in run}
    is_beside = _WITHIN_A_NAME.fullmatch(word.string, run[-1].end(), word.start())
    if not is_beside or _plain(word[0]) in so_far:
        return False
    return any(so_far | {_plain(word[0])} <= pupil for pupil in pupils)


def _trimmed(run: list[re.Match]) -> Iterator[list[re.Match]]:
    """Leaves a "de" or an initial at either end to the sentence."""
    plain = [_plain(word[0]) for word in run]
    telling = [place for place, word in enumerate(plain) if len(word) > 1 and word not in PARTICLES]
    if telling:
        yield run[telling[0] : telling[-1] + 1]


def _is_a_person(run: list[re.Match], own_words: set[str]) -> bool:
    """Whether these words name a pupil here, when they could also be the item's, or ordinary words."""
    text, start, end = run[0].string, run[0].start(), run[-1].end()
    before = text[max(0, start - _LOOK_BACK) : start]
    # Capitals may be the corners of a figure, as in "angle ABE".
    if text[start:end].isupper() and (_FIGURE_FOLLOWS.search(before) or _RELATION_CAME.match(text, end)):
        return False

    words = {_plain(word[0]) for word in run} - PARTICLES
    # Two letters may be a product, or the ends of a line.
    distinctive = {word for word in words - own_words - EVERYDAY - MATHEMATICAL if len(word) > 2}

    if distinctive or _INTRODUCTION.search(before):
        return True
    if words <= own_words or _THING_FOLLOWS.search(before):
        return False
    if _PERSON_FOLLOWS.search(before) or _PERSON_CAME.match(text, end):
        return True
    if not all(word[0].istitle() for word in (run[0], run[-1])):
        return False
    return len(run) > 1 or (words.isdisjoint(MATHEMATICAL) and bool(_MID_SENTENCE.search(before)))
