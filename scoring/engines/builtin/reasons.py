"""Verdicts that say what was found, and whether the criterion or the labels decided."""

from collections.abc import Sequence

from scoring.engines.builtin.evidence import Evidence
from scoring.engines.verdicts import Verdict

WORDS_SHOWN = 4


def explain(evidence: Sequence[Evidence], complete: bool) -> list[Verdict]:
    """One verdict a criterion, all met if and only if the response is complete."""
    weakest = min(evidence, key=lambda each: each.strength)
    return [_verdict(each, complete or (each.is_enough and each is not weakest)) for each in evidence]


def _verdict(evidence: Evidence, met: bool) -> Verdict:
    reason = _finding(evidence)
    if met and not evidence.is_enough:
        reason += " It counts as met because the whole response is like those labelled correct."
    elif evidence.is_enough and not met:
        reason += (
            " But the whole response falls short of those labelled correct, and this is its weakest point."
        )
    # The closest passage of a response about something else is no evidence.
    return Verdict(quote=evidence.quote if met or evidence.found else "", reason=reason, met=met)


def _finding(evidence: Evidence) -> str:
    if evidence.contradiction:
        said, wanted = evidence.contradiction
        return f"The student says “{said}” where “{wanted}” is expected."
    if not evidence.found and evidence.is_enough:
        return "The student’s words are close in meaning to this criterion."
    if not evidence.found:
        return "None of this criterion’s key words appear."
    found = f"The student uses {_listed(evidence.found, 'and')}"
    if evidence.is_enough:
        return f"{found}, in line with this criterion."
    if evidence.missing:
        return f"{found}, but nothing like {_listed(evidence.missing, 'or')}."
    return f"{found}, but seems to mean something else."


def _listed(words: Sequence[str], conjunction: str) -> str:
    # Longer words tell a reader more than single letters and signs do.
    shown = sorted(words, key=len, reverse=True)[:WORDS_SHOWN]
    *first, last = (f"“{word}”" for word in words if word in shown)
    return f"{', '.join(first)} {conjunction} {last}" if first else last
