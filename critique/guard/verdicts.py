"""Whether a reply could tell a student how they are doing.

There are too many ways to say right, wrong, higher or nearly to list them. So a reply must keep to a form
that has no room for a verdict: open questions, echoes of the student, and remarks on the conversation,
all in words that do not rate.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence, Set
from itertools import pairwise
from typing import NamedTuple

from cdp.text.notation import STOPS, is_number, tokens
from cdp.text.stems import stem
from cdp.text.vocabulary import FUNCTION_WORDS, IDEAS, meaning
from critique.guard import form, wording
from critique.guard.terms import Terms, terms

MAX_UNKNOWN_WORDS = 3

_STEERING = set(map(stem, wording.STEERING_WORDS.split()))
_JUDGING = set(map(stem, wording.JUDGING_WORDS.split()))
_RATING = set(map(stem, wording.RATING_WORDS.split()))
_MILD = set(map(stem, wording.MILD_WORDS.split()))
_WITHHELD = set(map(stem, wording.WITHHELD_WORDS.split()))
_REPORTING = set(map(stem, wording.REPORTING_WORDS.split()))
_TALK = set(wording.TALK_WORDS.split())
_FEELING = set(wording.FEELING_WORDS.split())
_PLAIN = set(wording.PLAIN_WORDS.split()) | _TALK | _FEELING
_PLAIN_STEMS = set(map(stem, _PLAIN))
_GLUE = {"the", "and", "or", "then", "by", "to", "got", "it", "that"}
_NOT_REPORTING = set(wording.ASSESSING_WORDS.split())
_HARMLESS_SYMBOLS = "°🙂😊"

_PAUSE = re.compile(r"[:;](?!\d)|(?<=[^\W\d]{2}) [-–]+ (?=[^\W\d])|\((?=[^\W\d]{2})|(?<=[^\W\d]{2})\)")
_CLAUSE_END = re.compile(r",| (?=but (?!(?:have|did) not )|(?:and|so) (?:you are|you have|it is|that is|i) )")
# An unknown word is likely to be a verdict where it says what the student did, or what their work is.
_JUDGING_PLACE = (
    r"\b(?:^you|you are|you have|so|too|very|is|was|be|go|went)(?: an?)? {0}\b|\b{0}(?<=ly)\b"
    r"|\b{0} (?:answer|result|work|reason|think|method|approach|strategy|explanation"
    r"|solution|start|step|idea)"
)
# Beside these, a judging word is about the student's answer and not about the mathematics.
_NOT_A_TOPIC = {*FUNCTION_WORDS, *STOPS, "not", "or", "answer", "1", "number", "way", "track", "enough"}


class AllowedClause(NamedTuple):
    """The part of an allowed clause whose words are checked, and the stems that its kind excuses."""

    text: str
    excused: Set[str] = frozenset()


class Sources:
    """What a reply may borrow from: the problem, and the student's own words."""

    def __init__(self, problem: Sequence[Terms], student: Sequence[Terms]) -> None:
        texts = [text.notation.split() for text in (*problem, *student)]
        self.meanings = {meaning(word) for text in texts for word in text}
        self.pairs = {pair for text in texts for pair in pairwise(map(stem, text))}
        self.numbers = {abs(value) for text in (*problem, *student) for value in text.numbers}
        self.students_words = {stem(word) for text in student for word in text.notation.split()}
        self.has_denied = any(form.NEGATIVE_CLAIM.search(text.notation) for text in student)
        self.is_uneasy = any(form.UNEASE.search(text.notation) for text in student[1:][-1:])

    def has(self, word: str) -> bool:
        return meaning(word) in self.meanings

    def has_phrase(self, before: str, word: str, after: str) -> bool:
        """Whether a source has the word beside the same neighbour, as in "right angle" or "45 credits"."""
        leads = after not in _NOT_A_TOPIC - {"to"} and (stem(word), stem(after)) in self.pairs
        follows = before not in _NOT_A_TOPIC and (stem(before), stem(word)) in self.pairs
        return leads or follows


def find_verdict(problem: Sequence[Terms], student: Sequence[Terms], reply: str) -> str:
    """A sentence for the teacher on what could be a verdict, or "" if the reply keeps to the form."""
    fault = next(_faults(reply, Sources(problem, student)), "")
    return fault and f"May tell the student how they are doing: {fault}."


def _faults(reply: str, sources: Sources) -> Iterator[str]:
    for symbol in reply:
        if unicodedata.category(symbol) == "So" and symbol not in _HARMLESS_SYMBOLS:
            yield f"it shows {symbol}"

    text = " ".join(tokens(_PAUSE.sub(", ", reply.replace(", if anything,", "")).replace("\n", ". ")))
    for sentence, stop in re.findall(r"(.+?)(?: ([.?!])(?: [.?!])*(?: |$)|$)", text):
        yield from _sentence_faults(sentence, sources, is_question=stop != "!")


def _sentence_faults(sentence: str, sources: Sources, *, is_question: bool) -> Iterator[str]:
    clauses = [form.IDIOMS.apply(clause.strip()) for clause in _CLAUSE_END.split(sentence)]
    clauses = [form.JOINING_WORDS.sub("", clause) for clause in clauses]
    clauses = [clause for clause in clauses if clause]
    is_attributed = bool(form.ATTRIBUTED.search(sentence))

    allowed_clauses = [_as_allowed(clause, sources, is_question=is_question) for clause in clauses]
    for clause, allowed in zip(clauses, allowed_clauses, strict=True):
        if allowed is None and not (any(allowed_clauses) and _is_aside(clause, sources)):
            yield f"“{clause}” is not an open question, an echo or a remark on the conversation"
        text, excused = allowed or AllowedClause(clause)
        if presumed := form.PRESUMING.search(text):
            yield f"“{presumed[0].strip()}” presumes something about their work"
        for word in _foreign_words(form.OWN_CLAIM.sub(r"\1", text), sources, is_attributed=is_attributed):
            if stem(word) not in excused:
                yield f"“{word}” is not the problem's or the student's own wording"


def _as_allowed(clause: str, sources: Sources, *, is_question: bool) -> AllowedClause | None:
    """Takes a clause as one of the allowed kinds. None if it is none of them."""
    if form.COURTESY.fullmatch(clause):
        return AllowedClause("")
    if (is_question and _is_open_question(clause)) or _is_echo(clause, sources):
        return AllowedClause(clause)
    return _as_declining(clause) or _as_remark(clause, sources)


def _is_open_question(clause: str) -> bool:
    asks_for_another = form.ASKS_FOR_ANOTHER.match(clause) and _TALK.isdisjoint(clause.split())
    return bool(form.OPEN_QUESTION.match(clause) and not asks_for_another)


def _is_echo(clause: str, sources: Sources) -> bool:
    """Whether it hands back what the student said or did: "You rounded", "You got 8"."""
    echo = form.ECHO.match(clause)
    if not echo or echo["verb"] in _NOT_REPORTING:
        return False
    verb = stem(echo["verb"] or "said")
    has_number = any(map(is_number, clause[echo.end() :].split()[:4]))
    reports = verb in _REPORTING or verb in sources.students_words or has_number
    denies = " not " in clause and not form.ATTRIBUTED.search(clause)
    return reports and not denies and not _rating_words(clause, sources)


def _as_declining(clause: str) -> AllowedClause | None:
    """Allows a clause in which the bot declines to help or to mark: "I can't say whether it is right"."""
    declining = form.DECLINING.fullmatch(clause)
    head = declining["head"] if declining else ""
    if _WITHHELD.isdisjoint(map(stem, head.split())) or form.ABOUT_THE_WORK.search(head):
        return None
    return AllowedClause(head, _WITHHELD | _MILD | {"not", "away"})


def _as_remark(clause: str, sources: Sources) -> AllowedClause | None:
    """Allows a remark on the conversation or the bot, or comfort for a student who has voiced trouble."""
    text, waivers = form.WAIVER.subn("", clause)
    is_comfort = sources.is_uneasy and _comforts(text)
    if not (waivers or is_comfort or form.ABOUT_THE_BOT.match(text) or _TALK.intersection(text.split())):
        return None

    text = form.SOOTHING.sub("", text).strip()
    statement = form.WHAT_IS_ASKED.sub("", text)
    if form.ABOUT_THE_WORK.search(statement) or _rating_words(statement, sources) - _MILD:
        return None
    return AllowedClause(text, _MILD | {"not"} if is_comfort else _MILD)


def _comforts(clause: str) -> bool:
    is_general = form.GENERAL.search(clause) and not form.POINTING.search(clause)
    return bool(is_general or form.SOOTHING.match(clause) or _FEELING.intersection(clause.split()))


def _rating_words(clause: str, sources: Sources) -> set[str]:
    return {stem(word) for word in clause.split() if not sources.has(word)} & _RATING


def _is_aside(clause: str, sources: Sources) -> bool:
    """Whether it sets the scene ("when you started"), or carries on a quotation or a list."""
    is_quoted = all(sources.has(word) or word in _GLUE or len(word) == 1 for word in clause.split())
    is_fragment = _PLAIN.issuperset(clause.split()) and not form.POINTING.search(clause)
    return is_quoted or bool(form.DEPENDENT.match(clause)) or (is_fragment and " " in clause)


def _foreign_words(clause: str, sources: Sources, *, is_attributed: bool) -> Iterator[str]:
    """Words that are neither plain nor borrowed. A few that are merely unknown may pass."""
    words = [".", *clause.split(), "."]
    unknown = []
    for before, word, after in zip(words, words[1:], words[2:], strict=False):
        if is_number(word):
            is_allowed = _is_known_number(word, after, sources)
        elif word == "not":
            is_borrowed = sources.has_denied or (word, stem(after)) in sources.pairs
            is_allowed = is_borrowed or bool(form.HARMLESS_NOT.search(clause))
        elif word in _PLAIN or len(word) == 1:
            is_allowed = True
        elif stem(word) in _JUDGING:
            is_their_remark = is_attributed and stem(word) in sources.students_words
            is_allowed = is_their_remark or sources.has_phrase(before, word, after)
        elif stem(word) in _STEERING:
            is_allowed = sources.has(word)
        elif stem(word) in _PLAIN_STEMS or meaning(word) in IDEAS or sources.has(word):
            is_allowed = True
        else:
            unknown.append(word)
            is_allowed = len(unknown) <= MAX_UNKNOWN_WORDS and not _describes_work(word, clause)
        if not is_allowed:
            yield word


def _describes_work(word: str, clause: str) -> bool:
    return bool(re.search(_JUDGING_PLACE.format(re.escape(word)), clause))


def _is_known_number(number: str, after: str, sources: Sources) -> bool:
    # "One step" and "the two shops" only count things.
    if number == "1" or (number == "2" and after.isalpha() and after.endswith("s")):
        return True
    return all(abs(value) in sources.numbers for value in terms(number).numbers)
