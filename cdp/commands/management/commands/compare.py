from collections import Counter
from collections.abc import Hashable
from pathlib import Path
from typing import Any, Literal

from django.core.management.base import CommandParser
from pydantic import BaseModel, ValidationError

from cdp.commands.files import FileCommand, describe_estimate, read_text
from cdp.refusal import Refusal
from datasets.content import Content, FollowUp
from scoring.results.comparison import Comparison, Judged


class _Row(BaseModel):
    initial_answer: str = ""
    explanation: str
    follow_ups: list[FollowUp] = []
    label: Literal["correct", "partial", "incorrect", "", None]
    complete: bool | None
    by_criteria_alone: bool | None = None


class _Report(BaseModel):
    results: list[_Row]


class Command(FileCommand):
    help = "Compare two outputs of `cdp score --json`, using the second one's labels."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("before", type=Path)
        parser.add_argument("after", type=Path)
        parser.add_argument(
            "--by-position",
            action="store_true",
            help="pair row with row, instead of by answer and explanation",
        )
        parser.add_argument(
            "--criteria-alone",
            action="store_true",
            help="compare the verdicts that had no help from labels, which prove a change of wording",
        )

    def handle(self, *, before: Path, after: Path, by_position: bool, as_json: bool, **options: Any) -> None:
        first = _read(before, by_position, options["criteria_alone"])
        second = _read(after, by_position, options["criteria_alone"])
        if by_position and len(first) != len(second):
            raise Refusal(
                f"To pair by position the files must be as long; they have {len(first)} and {len(second)}.",
                "unequal_lengths",
            )

        comparison = Comparison(first, second)
        hint = "If the rows are the same responses in the same order, use --by-position."
        if not comparison.pairs:
            raise Refusal(f"The files have no scored, labelled response in common. {hint}", "no_pairs")

        left_out = {
            "only_before": [each.position for each in comparison.only_before],
            "only_after": [each.position for each in comparison.only_after],
        }
        if any(left_out.values()):
            counts = [len(positions) for positions in left_out.values()]
            self.stderr.write(
                f"Left out: {counts[0]} only in {before}, and {counts[1]} only in {after}. {hint}"
            )

        if as_json:
            self.print_json(_as_json(comparison) | left_out)
            return
        self.stdout.write(f"{comparison.sentence} (exact p {comparison.paired.p_value:.2g}).\n\n")
        for shift in comparison.shifts:
            values = " -> ".join(
                "undefined" if each is None else f"{each:.3f}" for each in (shift.before, shift.after)
            )
            self.stdout.write(f"{shift.name:24}{values}  change {describe_estimate(shift.change)}")
        self.stdout.write(
            f"\n{len(comparison.pairs)} paired, {comparison.unscored} unscored in either. "
            f"The labels are those of {after}; {comparison.relabelled} differ in {before}."
        )


def _read(path: Path, by_position: bool, criteria_alone: bool) -> dict[Hashable, Judged]:
    try:
        rows = _Report.model_validate_json(read_text(path)).results
    except ValidationError:
        raise Refusal(f"{path} is not the output of `cdp score --json`.", "bad_report") from None
    if criteria_alone and all(row.by_criteria_alone is None for row in rows):
        raise Refusal(f"{path} has no separate verdicts from the criteria alone.", "bad_report")

    judged: dict[Hashable, Judged] = {}
    seen: Counter[Hashable] = Counter()
    for position, row in enumerate(rows):
        content = Content(row.initial_answer, row.explanation, tuple(row.follow_ups))
        key = (content, seen[content])
        sameness = (content.fingerprint, row.label)
        verdict = row.by_criteria_alone if criteria_alone else row.complete
        judged[position if by_position else key] = Judged(
            position, row.label or "", verdict, sameness in seen
        )
        seen.update([content, sameness])
    return judged


def _as_json(comparison: Comparison) -> dict[str, Any]:
    report = {
        "paired": len(comparison.pairs),
        "unscored": comparison.unscored,
        "relabelled": comparison.relabelled,
        "fixed": len(comparison.fixed),
        "broken": len(comparison.broken),
        "p_value": comparison.paired.p_value,
        "summary": comparison.sentence,
    }
    for key, _, before, after, change in comparison.shifts:
        report |= {f"{key}_before": before, f"{key}_after": after, f"{key}_change": change.as_json()}
    return report
