"""Whether a reply could tell a student how they are doing.

There are too many ways to say right, wrong, higher or nearly to list them. So a reply must keep to a form
that has no room for a verdict: courtesy, an echo of the student, and open questions in plain words.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import pairwise

from critique.guard import courtesy, form, wording
from critique.guard.terms import Terms, terms
from datasets.similarity.notation import STOPS, is_number, tokens
from datasets.similarity.vocabulary import FUNCTION_WORDS, IDEAS, meaning, stem

MAX_UNKNOWN_WORDS = 2

_PLAIN = set(wording.PLAIN_WORDS.split())
_PLAIN_STEMS = set(map(stem, _PLAIN))
_STEERING = set(map(stem, wording.STEERING_WORDS.split()))
_JUDGING = set(map(stem, wording.JUDGING_WORDS.split()))
_RATING = set(map(stem, wording.RATING_WORDS.split()))
_SMALL_TALK = set(map(stem, wording.SMALL_TALK_WORDS.split()))
_SYMPATHY = _SMALL_TALK | set(map(stem, wording.SYMPATHY_WORDS.split()))
_GLUE = {"the", "and", "or", "then", "by", "to", "got", "it", "that"}
_HARMLESS_SYMBOLS = "°🙂😊"

_PAUSE = re.compile(r"[:;](?!\d)|(?<=[^\W\d]{2}) [-–]+ (?=[^\W\d])|\((?=[^\W\d]{2})|(?<=[^\W\d]{2})\)")
_CLAUSE_END = re.compile(r",| (?=but (?!(?:have|did) not )|(?:and|so) (?:you are|you have|it is|that is|i) )")
# An unknown word is likely to be a verdict where it says what the student did, or what their work is.
_JUDGING_PLACE = (
    r"\b(?:you(?: are| have)?|so|too|very|is|was|be|go|went)(?: an?)? {0}\b|\b{0}(?<=ly)\b"
    r"|\b{0} (?:answer|result|work|reason|think|method|approach|strategy|explanation"
    r"|solution|start|step|idea)"
)
# Beside these, a judging word is about the student's answer and not about the mathematics.
_NOT_A_TOPIC = {*FUNCTION_WORDS, *STOPS, "not", "or", "answer", "1", "number", "way", "track", "enough"}


class Sources:
    """What a reply may borrow from: the problem, and the student's own words."""

    def __init__(self, problem: Sequence[Terms], student: Sequence[Terms]) -> None:
        texts = [text.notation.split() for text in (*problem, *student)]
        self.meanings = {meaning(word) for text in texts for word in text}
        self.pairs = {pair for text in texts for pair in pairwise(map(stem, text))}
        self.numbers = {abs(value) for text in (*problem, *student) for value in text.numbers}
        self.students_words = {stem(word) for text in student for word in text.notation.split()}
        self.has_denied = any(form.NEGATIVE_CLAIM.search(text.notation) for text in student)
        self.is_uneasy = any(courtesy.UNEASE.search(text.notation) for text in student[1:][-1:])

    def has(self, word: str) -> bool:
        return meaning(word) in self.meanings

    def has_phrase(self, before: str, word: str, after: str) -> bool:
        """Such as "right angle", "correct to" or "45 credits"."""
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
    is_attributed = bool(form.ATTRIBUTED.search(sentence))

    main = [clause for clause in clauses if _stands_alone(clause, sources, is_question=is_question)]
    for clause in clauses:
        if not clause or _is_courtesy(clause, sources):
            continue
        if clause not in main and not (main and _is_aside(clause, sources)):
            yield f"“{clause}” is not an open question, an echo or a courtesy"
        if presumed := form.PRESUMING.search(clause):
            yield f"“{presumed[0].strip()}” presumes something about their work"
        unclaimed = form.OWN_CLAIM.sub(_without_last_word, clause)
        for word in _foreign_words(unclaimed, sources, is_attributed=is_attributed):
            yield f"“{word}” is not the problem's or the student's own wording"


def _without_last_word(match: re.Match[str]) -> str:
    return match[0].rpartition(" ")[0]


def _is_courtesy(clause: str, sources: Sources) -> bool:
    stems = set(map(stem, clause.split()))
    if courtesy.COURTESY.fullmatch(clause):
        return True
    if courtesy.SMALL_TALK.fullmatch(clause) and stems <= _SMALL_TALK:
        return not courtesy.DENIAL.search(clause)
    is_comfort = courtesy.COMFORT.fullmatch(clause) or (
        courtesy.SYMPATHY.search(clause) and stems <= _SYMPATHY
    )
    return bool(is_comfort) and sources.is_uneasy


def _stands_alone(clause: str, sources: Sources, *, is_question: bool) -> bool:
    if form.INVITATION.match(clause):
        return True
    if form.OPEN_QUESTION.match(clause):
        topic = form.ABOUT_EXPLAINING if form.SUPPOSING.match(clause) else form.ABOUT_THINKING
        return is_question and bool(topic.search(clause))
    return bool(form.THANKS.match(clause) or _is_echo(clause, sources)) and _only_reports(clause, sources)


def _is_echo(clause: str, sources: Sources) -> bool:
    echo = form.ECHO.match(clause)
    if not echo:
        return False
    verb = echo["verb"]
    if verb is None or form.REPORTING_VERBS.fullmatch(verb):
        return True
    if form.ADVISING_VERBS.fullmatch(verb):
        return False
    # "You rounded" and "You got 8" hand back what the student wrote.
    return stem(verb) in sources.students_words or any(map(is_number, clause[echo.end() :].split()[:4]))


def _only_reports(clause: str, sources: Sources) -> bool:
    added = {stem(word) for word in clause.split() if not sources.has(word)}
    denies = " not " in clause and not form.ATTRIBUTED.search(clause)
    return not (added & _RATING or denies or form.SUCCESS.search(clause))


def _is_aside(clause: str, sources: Sources) -> bool:
    """It sets the scene ("when you started"), or carries on a quotation."""
    is_quoted = all(sources.has(word) or word in _GLUE or len(word) == 1 for word in clause.split())
    return is_quoted or bool(form.DEPENDENT.match(clause))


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
