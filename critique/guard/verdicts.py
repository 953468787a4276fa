"""Whether a reply could tell a student how they are doing.

There are too many ways to say right, wrong, higher or nearly to list them. So a reply must keep to a form
that has no room for a verdict: open questions, echoes of the student, and remarks on the conversation,
all in words that do not rate.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence, Set
from typing import NamedTuple

from cdp.text.notation import is_number
from cdp.text.vocabulary import IDEAS
from critique.guard.language import RULES, LanguageRules
from critique.guard.sources import Sources
from critique.guard.terms import Terms, terms

MAX_UNKNOWN_WORDS = 3

_HARMLESS_SYMBOLS = "°🙂😊"

_PAUSE = re.compile(r"[:;](?!\d)|(?<=[^\W\d]{2}) [-–]+ (?=[^\W\d])|\((?=[^\W\d]{2})|(?<=[^\W\d]{2})\)")


class AllowedClause(NamedTuple):
    """The part of an allowed clause whose words are checked, and the stems that its kind excuses."""

    text: str
    excused: Set[str] = frozenset()


def find_verdict(problem: Sequence[Terms], student: Sequence[Terms], reply: str, language: str) -> str:
    """A sentence for the teacher on what could be a verdict, or "" if the reply keeps to the form."""
    fault = next(FormCheck(RULES[language], Sources(problem, student)).faults(reply), "")
    return fault and f"May tell the student how they are doing: {fault}."


class FormCheck:
    """Holds a reply to the safe form of one language."""

    def __init__(self, rules: LanguageRules, sources: Sources) -> None:
        self.rules = rules
        self.sources = sources
        self.form = rules.form
        self.stem = rules.stem
        self.meaning = rules.meaning

    def faults(self, reply: str) -> Iterator[str]:
        for symbol in reply:
            if unicodedata.category(symbol) == "So" and symbol not in _HARMLESS_SYMBOLS:
                yield f"it shows {symbol}"

        paused = _PAUSE.sub(", ", self.form.INTERJECTION.sub("", reply)).replace("\n", ". ")
        text = " ".join(self.rules.tokens(paused))
        for sentence, stop in re.findall(r"(.+?)(?: ([.?!])(?: [.?!])*(?: |$)|$)", text):
            yield from self._sentence_faults(sentence, is_question=stop != "!")

    def _sentence_faults(self, sentence: str, *, is_question: bool) -> Iterator[str]:
        clauses = [self.form.IDIOMS.apply(clause.strip()) for clause in self.form.CLAUSE_END.split(sentence)]
        clauses = [self.form.JOINING_WORDS.sub("", clause) for clause in clauses]
        clauses = [clause for clause in clauses if clause]
        is_attributed = bool(self.form.ATTRIBUTED.search(sentence))

        allowed_clauses = [self._as_allowed(clause, is_question=is_question) for clause in clauses]
        for clause, allowed in zip(clauses, allowed_clauses, strict=True):
            if allowed is None and not (any(allowed_clauses) and self._is_aside(clause)):
                yield f"“{clause}” is not an open question, an echo or a remark on the conversation"
            text, excused = allowed or AllowedClause(clause)
            if presumed := self.form.PRESUMING.search(text):
                yield f"“{presumed[0].strip()}” presumes something about their work"
            unclaimed = self.form.OWN_CLAIM.sub(r"\1", text)
            for word in self._foreign_words(unclaimed, is_attributed=is_attributed):
                if self.stem(word) not in excused:
                    yield f"“{word}” is not the problem's or the student's own wording"

    def _as_allowed(self, clause: str, *, is_question: bool) -> AllowedClause | None:
        """Takes a clause as one of the allowed kinds. None if it is none of them."""
        if self.form.COURTESY.fullmatch(clause):
            return AllowedClause("")
        if (is_question and self._is_open_question(clause)) or self._is_echo(clause):
            return AllowedClause(clause)
        return self._as_declining(clause) or self._as_remark(clause)

    def _is_open_question(self, clause: str) -> bool:
        is_about_talk = self._has_any(self.rules.talk, clause)
        asks_for_another = self.form.ASKS_FOR_ANOTHER.match(clause) and not is_about_talk
        return bool(self.form.OPEN_QUESTION.match(clause) and not asks_for_another)

    def _is_echo(self, clause: str) -> bool:
        """Whether it hands back what the student said or did: "You rounded", "You got 8"."""
        echo = self.form.ECHO.match(clause)
        if not echo or echo["verb"] in self.rules.assessing:
            return False
        verb = self.stem(echo["verb"] or "")
        has_number = any(map(is_number, clause[echo.end() :].split()[:4]))
        is_theirs = verb in self.sources.students_words
        reports = not verb or verb in self.rules.reporting or is_theirs or has_number
        denies = f" {self.form.NOT} " in clause and not self.form.ATTRIBUTED.search(clause)
        return reports and not denies and not self._rating_words(clause)

    def _as_declining(self, clause: str) -> AllowedClause | None:
        """Allows a clause in which the bot declines to help or to mark: "I can't say whether it is right"."""
        declining = self.form.DECLINING.fullmatch(clause)
        head = declining["head"] if declining else ""
        withholds = not self.rules.withheld.isdisjoint(map(self.stem, head.split()))
        if not withholds or self.form.ABOUT_THE_WORK.search(head):
            return None
        return AllowedClause(head, self.rules.declining)

    def _as_remark(self, clause: str) -> AllowedClause | None:
        """Allows a remark on the conversation or the bot, or comfort for a student who has voiced trouble."""
        text, waivers = self.form.WAIVER.subn("", clause)
        is_comfort = self.sources.is_uneasy and self._comforts(text)
        is_about_talk = self._has_any(self.rules.talk, text)
        if not (waivers or is_comfort or is_about_talk or self.form.ABOUT_THE_BOT.match(text)):
            return None

        text = self.form.SOOTHING.sub("", text).strip()
        statement = self.form.WHAT_IS_ASKED.sub("", text)
        if self.form.ABOUT_THE_WORK.search(statement) or self._rating_words(statement) - self.rules.mild:
            return None
        return AllowedClause(text, self.rules.mild | {self.form.NOT} if is_comfort else self.rules.mild)

    def _comforts(self, clause: str) -> bool:
        is_general = self.form.GENERAL.search(clause) and not self.form.POINTING.search(clause)
        is_about_feelings = self._has_any(self.rules.feeling, clause)
        return bool(is_general or is_about_feelings or self.form.SOOTHING.match(clause))

    def _rating_words(self, clause: str) -> set[str]:
        return {self.stem(word) for word in clause.split() if not self._is_borrowed(word)} & self.rules.rating

    def _is_aside(self, clause: str) -> bool:
        """Whether it sets the scene ("when you started"), or carries on a quotation or a list."""
        is_quoted = all(
            self._is_borrowed(word) or word in self.rules.glue or len(word) == 1 for word in clause.split()
        )
        is_fragment = self.rules.plain.issuperset(clause.split()) and not self.form.POINTING.search(clause)
        return is_quoted or bool(self.form.DEPENDENT.match(clause)) or (is_fragment and " " in clause)

    def _foreign_words(self, clause: str, *, is_attributed: bool) -> Iterator[str]:
        """Words that are neither plain nor borrowed. A few that are merely unknown may pass."""
        words = [".", *clause.split(), "."]
        unknown = []
        for before, word, after in zip(words, words[1:], words[2:], strict=False):
            if is_number(word):
                is_allowed = self._is_known_number(word, after)
            elif word == self.form.NOT:
                is_borrowed = self.sources.has_denied or (word, self.stem(after)) in self.sources.pairs
                is_allowed = is_borrowed or bool(self.form.HARMLESS_NOT.search(clause))
            elif word in self.rules.plain or len(word) == 1:
                is_allowed = True
            elif self.stem(word) in self.rules.judging:
                is_their_remark = is_attributed and self.stem(word) in self.sources.students_words
                is_allowed = is_their_remark or self._is_borrowed_phrase(before, word, after)
            elif self.stem(word) in self.rules.steering:
                is_allowed = self._is_borrowed(word)
            elif self._is_familiar(word):
                is_allowed = True
            else:
                unknown.append(word)
                is_allowed = len(unknown) <= MAX_UNKNOWN_WORDS and not self._describes_work(word, clause)
            if not is_allowed:
                yield word

    def _describes_work(self, word: str, clause: str) -> bool:
        return bool(re.search(self.form.JUDGING_PLACE.format(re.escape(word)), clause))

    def _is_known_number(self, number: str, after: str) -> bool:
        # "One step" and "the two shops" only count things.
        if number == "1" or (number == "2" and after.isalpha() and after.endswith("s")):
            return True
        return all(abs(value) in self.sources.numbers for value in terms(number).numbers)

    def _has_any(self, headwords: Set[str], clause: str) -> bool:
        return not headwords.isdisjoint(map(self.rules.headword, clause.split()))

    def _is_familiar(self, word: str) -> bool:
        is_plain = self.stem(word) in self.rules.plain_stems
        return is_plain or self.meaning(word) in IDEAS or self._is_borrowed(word)

    def _is_borrowed(self, word: str) -> bool:
        return self.meaning(word) in self.sources.meanings

    def _is_borrowed_phrase(self, before: str, word: str, after: str) -> bool:
        """Whether a source has the word beside the same neighbour, as in "right angle" or "45 credits"."""
        pairs, not_a_topic = self.sources.pairs, self.rules.not_a_topic
        leads = after not in not_a_topic - self.rules.links and (self.stem(word), self.stem(after)) in pairs
        follows = before not in not_a_topic and (self.stem(before), self.stem(word)) in pairs
        return leads or follows
