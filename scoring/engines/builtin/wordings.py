"""The ways in which a teacher has said that each criterion can be met."""

import re
from collections.abc import Iterator

from cdp.text.passages import key_words
from criteria.guidance import CRITERION_NAME, SENTENCE_END, clauses, criterion_named_in
from criteria.rubric import Rubric
from datasets.encoder import Encode

_QUOTED = re.compile(r"[\"“]([^\"“”]+)[\"”]|(?<!\w)['‘](.+?)['’](?!\w)")
_EXAMPLE_CUE = r"\b(?:for example|for instance|such as|e\.g\.|i\.e\.)[,:]?"
# An example runs to the end of its brackets, which may hold brackets of maths, or else of its sentence.
_EXAMPLE = re.compile(rf"\({_EXAMPLE_CUE}((?:[^()]|\([^()]*\))*)\)|{_EXAMPLE_CUE}(.*)", re.IGNORECASE)
_INSTRUCTION = re.compile(
    r"^\W*(?:(?:the )?(?:student|response|explanation)s? )?(?:should |must )?"
    r"(?:explain|stat|say|mention|show|recogni[sz]|describ|identif|indicat|understand)(?:e?[sd]?|y|ie[sd]|y?ing)"
    r"\b(?: that\b| how\b| why\b|[^:.]*\bfollowing:)?",
    re.IGNORECASE,
)
_ACCEPTS = re.compile(
    r"\b(?:also )?(?:accept\w*|allow\w*|counts?|fine|enough|equivalent|meets?)\b", re.IGNORECASE
)
_REFUSES = re.compile(
    r"(?:\bnot|n['’]t|\bnever|\bcannot) (?:be )?(?:accept|allow|count|enough|sufficient|meet|required?)"
    r"|\b(?:reject|insufficient|unacceptable)",
    re.IGNORECASE,
)
# These hold a refusal's words, yet are what the student must say: that there is not enough money.
_REQUIRES = re.compile(
    r"^\W*(?:(?:the )?student )?(?:also )?(?:(?:should|must) (?:also )?(?:explain|state|say|show|reject)"
    r"|explains|states|says|mentions|shows|recogni[sz]es|identifies|rejects)\b"
    r"|\bthere (?:is|are|was|were|would be)(?: not|n['’]t) enough\b",
    re.IGNORECASE,
)
# "Accept any wording" is a note to the scorer, not something that a student might say.
_NOTE = re.compile(r"^\W*(?:accept|allow) (?:any|all)\b[^\"“]*$", re.IGNORECASE)


def accepted_wordings(rubric: Rubric, encode: Encode) -> list[list[str]]:
    """For each criterion: its statement or "OR" branches, its examples, and what the guidance accepts."""
    wordings = [own_wordings(criterion) for criterion in rubric.criteria]
    for number, alternative in _alternatives(rubric.guidance):
        if 1 <= number <= len(wordings):
            wordings[number - 1].append(alternative)
        else:
            vectors = encode([alternative, *rubric.criteria])
            wordings[(vectors[1:] @ vectors[0]).argmax()].append(alternative)
    return wordings


def own_wordings(criterion: str) -> list[str]:
    sentences = [
        each for each in SENTENCE_END.split(criterion) if _REQUIRES.search(each) or not _REFUSES.search(each)
    ]
    statement = " ".join(_EXAMPLE.sub("", sentence) for sentence in sentences)
    wordings = [_INSTRUCTION.sub("", branch).strip(" ,") for branch in re.split(r"\bOR\b", statement)]
    for sentence in sentences:
        for match in _EXAMPLE.finditer(sentence):
            wordings += _quoted_or_whole(match[1] or match[2] or "")
    return [wording for wording in wordings if key_words(wording)] or [criterion]


def _alternatives(guidance: str) -> Iterator[tuple[int, str]]:
    """Each accepted alternative, with the criterion that its line names (or 0). Notes are passed over."""
    for line in guidance.splitlines():
        number = 0
        for clause in clauses(line):
            number = criterion_named_in(clause) or number
            if _ACCEPTS.search(clause) and not _REFUSES.search(clause) and not _NOTE.search(clause):
                for alternative in _quoted_or_whole(_ACCEPTS.sub("", CRITERION_NAME.sub("", clause))):
                    yield number, alternative


def _quoted_or_whole(text: str) -> list[str]:
    quoted = [double or single for double, single in _QUOTED.findall(text)]
    whole = _INSTRUCTION.sub("", text).strip(" ,:.")
    return [wording for wording in quoted or [whole] if key_words(wording)]
