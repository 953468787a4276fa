"""How far a response says what a criterion asks. No label reaches this module."""

from dataclasses import dataclass

import numpy as np

from cdp.text.opposites import OPPOSITES_BY_PREFIX
from cdp.text.passages import NEGATIONS, key_words
from cdp.text.stems import prefix_stem
from scoring.engines.builtin.excerpts import Embeddings, Excerpt

ENOUGH = 0.45
# Word embeddings give no credit up to the first cosine, and full credit from the second.
SYNONYM_RANGE = (0.4, 0.8)
# Nobody repeats every word of a long criterion, so less of it is expected beyond this many key words.
SHORT_WORDING = 6
PROBLEM_WORD_WEIGHT = 0.4
# Below ENOUGH, so that a contradiction outweighs even a perfect match of the other words.
CONTRADICTED = 0.4


@dataclass(frozen=True)
class Evidence:
    """How well a response meets one wording of a criterion. Strength runs from about 0 to 1.

    `found` holds the student's words and `missing` the teacher's; a contradiction has one of each.
    """

    strength: float
    quote: str = ""
    found: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()
    contradiction: tuple[str, str] | None = None

    @property
    def is_enough(self) -> bool:
        return self.strength >= ENOUGH


def weigh(excerpt: Excerpt, wording: str, problem_stems: set[str], embeddings: Embeddings) -> Evidence:
    """The mean of the closest passage's similarity and the share of the wording's key words used."""
    wanted = list(dict.fromkeys(key_words(wording)))
    said = excerpt.words
    if not wanted or not said:
        return Evidence(0.0)

    closeness = embeddings.of(excerpt.key_passages) @ embeddings.of([wording])[0]
    matches = _word_matches(wanted, said, embeddings)
    credit = matches.max(axis=1)
    # Words that can be copied from the problem show less than words the student had to supply.
    weights = [PROBLEM_WORD_WEIGHT if prefix_stem(word) in problem_stems else 1.0 for word in wanted]
    allowance = max(1.0, len(wanted) / SHORT_WORDING) ** 0.5
    strength = (closeness.max() + min(1.0, np.average(credit, weights=weights) * allowance)) / 2
    contradiction = _opposite(wanted, said) or _denial(wanted, excerpt)

    is_matched = credit >= 0.5
    found = [said[at] for at in sorted(set(matches.argmax(axis=1)[is_matched])) if said[at] not in NEGATIONS]
    shown = set(contradiction[0].split() if contradiction else found)
    support = {
        passage: len(shown.intersection(words)) / max(1, len(shown))
        for passage, words in zip(excerpt.passages, excerpt.words_by_passage, strict=True)
    }
    for passage, similarity in zip(excerpt.key_passages, closeness, strict=True):
        support[passage] += similarity
    return Evidence(
        strength=float(strength * CONTRADICTED if contradiction else strength),
        quote=max(support, key=support.__getitem__),
        found=tuple(dict.fromkeys(found)),
        missing=tuple(word for word, matched in zip(wanted, is_matched, strict=True) if not matched),
        contradiction=contradiction,
    )


def _word_matches(wanted: list[str], said: list[str], embeddings: Embeddings) -> np.ndarray:
    """From 0 to 1 for each wanted word against each word said. Numbers and signs have no synonyms."""
    as_synonym = np.interp(embeddings.of(wanted) @ embeddings.of(said).T, SYNONYM_RANGE, (0, 1))
    same_stem = np.array([*map(prefix_stem, wanted)])[:, None] == np.array([*map(prefix_stem, said)])
    return np.maximum(as_synonym * [[word.isalpha()] for word in wanted], same_stem)


def _opposite(wanted: list[str], said: list[str]) -> tuple[str, str] | None:
    """A wanted word that is absent, with its opposite beside the same neighbour: "round up", not "use up"."""
    wanted_stems = [prefix_stem(word) for word in wanted]
    said_stems = [prefix_stem(word) for word in said]
    for at, word in enumerate(said_stems):
        for wanted_at, other in enumerate(wanted_stems):
            # Embeddings put opposites side by side, and such near misses are what criteria exist to catch.
            is_opposite = other in OPPOSITES_BY_PREFIX.get(word, ())
            if is_opposite and other not in said_stems and word not in wanted_stems:
                ours = _neighbours(wanted_stems, wanted_at)
                theirs = _neighbours(said_stems, at)
                # "Not open" may well mean "closed".
                if ours & theirs and not NEGATIONS & (ours | theirs):
                    return said[at], wanted[wanted_at]
    return None


def _neighbours(words: list[str], at: int) -> set[str]:
    return {*words[max(0, at - 2) : at], *words[at + 1 : at + 3]}


def _denial(wanted: list[str], excerpt: Excerpt) -> tuple[str, str] | None:
    """A wanted word that the student only ever uses straight after a negation."""
    if NEGATIONS.intersection(wanted):
        return None
    denied: set[str] = set()
    asserted: set[str] = set()
    for words in excerpt.words_by_passage:
        for before, word in zip(["", *words], words, strict=False):
            (denied if before in NEGATIONS else asserted).add(prefix_stem(word))
    return next(((f"not {word}", word) for word in wanted if prefix_stem(word) in denied - asserted), None)
