"""The built-in scorer: evidence for each criterion, corrected by what the labelled responses teach."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from cdp.local.processor import in_slices
from cdp.text.passages import key_words
from cdp.text.stems import prefix_stem
from criteria.rubric import Rubric
from datasets.content import Content
from datasets.encoder import Encode
from scoring.engines.builtin.evidence import ENOUGH, Evidence, weigh
from scoring.engines.builtin.excerpts import Embeddings, Excerpt, duplicate_key, excerpt_of
from scoring.engines.builtin.learning import Fit, can_learn, learn
from scoring.engines.builtin.reasons import explain
from scoring.engines.builtin.wordings import accepted_wordings
from scoring.engines.verdicts import Scored

# Runs record this. Raise it with any change that can alter a verdict.
VERSION = "2"

# Puts strengths, which run from 0 to 1, on the labels' scale of -1 to 1.
PRIOR_SCALE = 2.0


class Scores(NamedTuple):
    """A set's verdicts, and its fit. With too few labels there is none, and the criteria alone decide."""

    fit: Fit | None
    responses: list[Scored]


def score_all(rubric: Rubric, contents: Sequence[Content], labels: Sequence[str], encode: Encode) -> Scores:
    """Score each response by a fit that saw neither its label nor those of its duplicates.

    A response whose label is "" is scored, but has no effect on any other.
    """
    weighed = _Weighed(rubric, contents, encode)
    labelled = [(excerpt, label) for excerpt, label in zip(weighed.excerpts, labels, strict=True) if label]
    if not can_learn(labelled):
        return Scores(None, [weighed.score(excerpt) for excerpt in in_slices(weighed.excerpts)])

    fit, places = learn(weighed.priors, labelled, weighed.embeddings)
    corrections = {each: fit.correction(place, each.duplicate_key) for each, place in places.items()}
    return Scores(fit, [weighed.score(each, corrections[each]) for each in in_slices(weighed.excerpts)])


def score_new(
    rubric: Rubric,
    contents: Sequence[Content],
    fit: Fit | None,
    encode: Encode,
    unseen: Sequence[Content] = (),
) -> list[Scored]:
    """Scores by an earlier fit, less what it learnt from copies of each one, or of its match in `unseen`."""
    weighed = _Weighed(rubric, contents, encode)
    if fit is None or not contents:
        return [weighed.score(excerpt) for excerpt in in_slices(weighed.excerpts)]

    places = fit.similarity.place(weighed.excerpts, weighed.embeddings)
    return [
        weighed.score(excerpt, fit.correction(place, duplicate_key(left_out)))
        for excerpt, place, left_out in zip(
            in_slices(weighed.excerpts), places, unseen or contents, strict=True
        )
    ]


class _Weighed:
    """Responses held against the criteria, before any label is seen."""

    def __init__(self, rubric: Rubric, contents: Sequence[Content], encode: Encode) -> None:
        wordings = accepted_wordings(rubric, encode)
        wanted_stems = [_stems(" ".join(each)) for each in wordings]
        self.excerpts = [excerpt_of(content, wanted_stems) for content in in_slices(contents)]

        texts = [*chain(*wordings), *(passage for each in self.excerpts for passage in each.key_passages)]
        words = chain(*map(key_words, chain(*wordings)), *(each.words for each in in_slices(self.excerpts)))
        self.embeddings = Embeddings(chain(texts, words), encode)

        problem_stems = _stems(rubric.problem)
        self.evidence = {
            each: _best_evidence(each, wordings, problem_stems, self.embeddings)
            for each in in_slices(self.excerpts)
        }
        self.priors = {
            excerpt: PRIOR_SCALE * (min(each.strength for each in found) - ENOUGH)
            for excerpt, found in self.evidence.items()
        }

    def score(self, excerpt: Excerpt, correction: float = 0) -> Scored:
        # Where nearly every label is "correct", a fit would accept even a blank.
        complete = bool(excerpt.passages) and self.priors[excerpt] + correction >= 0
        verdicts = explain(self.evidence[excerpt], complete=complete)
        return Scored(verdicts, by_criteria_alone=self.priors[excerpt] >= 0)


def _stems(text: str) -> set[str]:
    return set(map(prefix_stem, key_words(text)))


def _best_evidence(
    excerpt: Excerpt, wordings: list[list[str]], problem_stems: set[str], embeddings: Embeddings
) -> list[Evidence]:
    return [
        max((weigh(excerpt, each, problem_stems, embeddings) for each in accepted), key=lambda e: e.strength)
        for accepted in wordings
    ]
