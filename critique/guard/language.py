"""What the guard knows of each language. The rules are written once, and read their words from here.

A language is a folder of four modules with the same names in them. Ideas are named in English in every
language, so criteria, a student and a reply can be compared whichever each is in.
"""

from collections.abc import Callable
from types import ModuleType

from cdp.text.languages import ENGLISH, SPANISH
from critique.guard.english import form as english_form
from critique.guard.english import lexicon as english_lexicon
from critique.guard.english import reading as english_reading
from critique.guard.english import wording as english_wording
from critique.guard.spanish import form as spanish_form
from critique.guard.spanish import lexicon as spanish_lexicon
from critique.guard.spanish import reading as spanish_reading
from critique.guard.spanish import wording as spanish_wording


class LanguageRules:
    """One language's patterns, and its word lists as sets."""

    def __init__(
        self, reading: ModuleType, lexicon: ModuleType, form: ModuleType, wording: ModuleType
    ) -> None:
        self.form = form
        self.tokens: Callable[[str], list[str]] = reading.tokens
        self.phrased: Callable[[list[str]], list[str]] = reading.phrased
        self.wordings: Callable[[str], list[str]] = reading.wordings
        self.stem: Callable[[str], str] = reading.stem
        self.headword: Callable[[str], str] = reading.headword
        self.meaning: Callable[[str], str] = reading.meaning
        self.in_english: Callable[[str], str] = reading.in_english

        self.commonest = set(lexicon.COMMONEST_WORDS.split())
        self.neutral = self._stems(lexicon.NEUTRAL_WORDS)

        self.steering = self._stems(wording.STEERING_WORDS)
        self.judging = self._stems(wording.JUDGING_WORDS)
        self.rating = self._stems(wording.RATING_WORDS)
        self.mild = self._stems(wording.MILD_WORDS)
        self.withheld = self._stems(wording.WITHHELD_WORDS)
        self.reporting = self._stems(wording.REPORTING_WORDS)
        self.declining = self.withheld | self.mild | self._stems(wording.DECLINING_WORDS)
        self.talk = set(map(self.headword, wording.TALK_WORDS.split()))
        self.feeling = set(map(self.headword, wording.FEELING_WORDS.split()))
        self.plain = {*wording.PLAIN_WORDS.split(), *wording.TALK_WORDS.split()}
        self.plain |= set(wording.FEELING_WORDS.split())
        self.plain_stems = set(map(self.stem, self.plain))
        self.assessing = set(wording.ASSESSING_WORDS.split())
        self.glue = set(wording.GLUE_WORDS.split())
        self.links = set(wording.LINKING_WORDS.split())
        self.not_a_topic = set(wording.NOT_A_TOPIC)

        self.listed = self.plain_stems | self.neutral | self.steering | self.judging | self.rating

    def _stems(self, words: str) -> set[str]:
        return set(map(self.stem, words.split()))


RULES: dict[str, LanguageRules] = {
    ENGLISH: LanguageRules(english_reading, english_lexicon, english_form, english_wording),
    SPANISH: LanguageRules(spanish_reading, spanish_lexicon, spanish_form, spanish_wording),
}
