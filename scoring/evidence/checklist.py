"""A run's evidence in a teacher's words, for its page, the report and `cdp score` alike."""

from dataclasses import dataclass
from functools import cached_property

from django.template.defaultfilters import pluralize
from django.utils.text import get_text_list

from cdp.stats.checklist import RaterKappas, rater_kappas
from cdp.stats.fairness import FEWEST_IN_GROUP, GroupFigures, compare_groups
from scoring.evidence import checks
from scoring.evidence.checks import Check, CheckState
from scoring.evidence.counts import EvidenceCounts
from scoring.evidence.criteria import CriterionFigures, criteria_sentence
from scoring.models import Readiness
from scoring.results.summary import PAST, Headline, Mark

_TONES = {CheckState.MET: Readiness.READY, CheckState.MISSED: Readiness.NOT_READY}


@dataclass(frozen=True)
class Checklist:
    counts: EvidenceCounts
    # Only evidence that still describes its item gets its colours.
    holds: bool = True

    @cached_property
    def raters(self) -> RaterKappas:
        return rater_kappas(self.counts.votes)

    @cached_property
    def groups(self) -> list[GroupFigures]:
        return compare_groups(self.counts.groups)

    @cached_property
    def shown_groups(self) -> list[GroupFigures]:
        """The groups that are large enough for figures, with the flagged ones first."""
        return sorted((each for each in self.groups if each.is_shown), key=lambda each: not each.is_flagged)

    @property
    def small_groups(self) -> int:
        return self.counts.unnamed_groups + len(self.groups) - len(self.shown_groups)

    @cached_property
    def criteria(self) -> list[CriterionFigures]:
        return [CriterionFigures(each) for each in self.counts.criteria]

    @property
    def criteria_sentence(self) -> str:
        return criteria_sentence(self.criteria)

    @cached_property
    def checks(self) -> list[Check]:
        made = [
            checks.agreement("kappa", "Kappa", self.counts.cells),
            checks.agreement("mcc", "MCC", self.counts.cells),
            checks.gap(self.raters),
            checks.mean_difference(self.counts.cells),
            checks.group_means(self.shown_groups, self._why_no_groups),
            checks.group_errors(self.shown_groups, self._why_no_groups),
        ]
        return [each.unsure() for each in made] if self.counts.unscored else made

    @property
    def marked_checks(self) -> list[tuple[Check, Mark]]:
        return [
            (each, Mark(each.state.label, _TONES.get(each.state, "") if self.holds else ""))
            for each in self.checks
        ]

    @property
    def fairness_was_assessed(self) -> bool:
        return any(
            each.key == "group_errors" and each.state != CheckState.NOT_ASSESSED for each in self.checks
        )

    @cached_property
    def headline(self) -> Headline:
        state, sentence = self._verdict()
        states = [each.state for each in self.checks]
        tallied = [f"{states.count(each)} {each.label.lower()}" for each in CheckState if each in states]
        detail = f"Of the {len(states)} usual checks of an automated scorer: {', '.join(tallied)}."
        return Headline(state if self.holds else PAST, sentence, detail)

    def _verdict(self) -> tuple[str, str]:
        states = {each.key: each.state for each in self.checks}
        faults = {each.fault: None for each in self.checks if each.state == CheckState.MISSED}
        if unscored := self.counts.unscored:
            were = pluralize(unscored, "response was,responses were")
            return Readiness.NOT_READY, f"The checks cannot be relied on yet: {unscored:,} {were} not scored"
        if faults:
            return Readiness.NOT_READY, f"The scorer {get_text_list([*faults], 'and')}"
        if CheckState.NOT_ASSESSED in (states["kappa"], states["mcc"]):
            return Readiness.UNCERTAIN, "The scorer's agreement with people cannot be measured yet"
        if set(states.values()) == {CheckState.MET}:
            return Readiness.READY, "The scorer meets every check"

        needed = {"human_gap": "compared with a second rater", "group_errors": "checked for fairness"}
        lacking = [words for key, words in needed.items() if states[key] == CheckState.NOT_ASSESSED]
        but = f"it has not been {get_text_list([*lacking], 'or')}" if lacking else "some are not yet certain"
        return Readiness.UNCERTAIN, f"The scorer misses no check, but {but}"

    @property
    def _why_no_groups(self) -> str:
        if self.shown_groups:
            return "No group can be compared with another."
        if self.small_groups:
            return f"No group has {FEWEST_IN_GROUP} responses."
        if self.counts.not_from_students:
            return "Only real students' responses count, and none of those has a group."
        return "No response has a group, such as home language."
