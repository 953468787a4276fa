import sys
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from cdp.commands.evidence_lines import evidence_lines
from cdp.commands.files import (
    FileCommand,
    add_model_option,
    add_sheet_options,
    choose_model,
    describe_estimate,
    load_sheet,
    run_to_end,
)
from cdp.commands.item_argument import add_item_argument, load_item
from datasets.importing.importer import import_responses
from datasets.importing.responses import SheetResponse
from scoring.engines.scorers import Setup
from scoring.evidence.checklist import Checklist
from scoring.evidence.counts import count_evidence
from scoring.models import Run
from scoring.reasons import explain_results
from scoring.results import summary
from scoring.results.as_json import figures_json
from scoring.results.tally import Tally
from scoring.runs import create_run, freeze


class Command(FileCommand):
    help = "Score a sheet of responses against an item's criteria. Exits 1 if any response is unscored."

    def add_arguments(self, parser: CommandParser) -> None:
        add_item_argument(parser)
        add_sheet_options(parser, optional=True)
        add_model_option(parser)
        parser.add_argument(
            "--reasons", action="store_true", help="have the local model write its reasons too, which is slow"
        )

    def handle(self, *, item: Path, model: str, as_json: bool, **options: Any) -> None:
        stored = load_item(item, with_responses=not options["sheet"])
        rows = load_sheet(options) if options["sheet"] else []
        choice = choose_model(model)

        import_responses(stored, rows, by=None)
        results = freeze(stored.responses.all())
        run = create_run(stored, Setup.current(stored, [choice]), results, by=None)
        self.stderr.write(f"Scoring {len(results):,} responses with {run.scorer_name}.", str)
        run_to_end(run.job)
        run.refresh_from_db(fields=["learned"])
        if options["reasons"] and (reasons := explain_results(run, run.results.all())):
            run_to_end(reasons)

        tally = Tally(run)
        if as_json:
            self.print_json(_as_json(run, tally))
        else:
            self.stdout.write("\n".join(_as_lines(run, tally)))

        if tally.unscored:
            example = run.results.exclude(error="").first()
            why = f" {_place(example.position, rows)}: {example.error}" if example else ""
            self.stderr.write(f"{tally.unscored:,} of {tally.total:,} responses are unscored.{why}")
            sys.exit(1)


def _place(position: int, rows: list[SheetResponse]) -> str:
    return f"Row {rows[position].row}" if rows else f"Response {position + 1}"


def _as_json(run: Run, tally: Tally) -> dict[str, Any]:
    shown = ("initial_answer", "explanation", "follow_ups", "label", "complete", "verdicts", "flag", "error")
    rows = run.results.values(*shown, "by_criteria_alone")
    return figures_json(tally) | {"results": [row | {"label": row["label"] or None} for row in rows]}


def _as_lines(run: Run, tally: Tally) -> list[str]:
    _, sentence, detail = summary.headline(tally)
    lines = [f"{sentence}.", detail, ""]
    for figure, mark in summary.marked_figures(tally):
        target = f"  target {figure.target:.2f}" if figure.target else ""
        target += f" ({mark.words.lower()})" if mark else ""
        lines.append(f"{figure.name:24}{describe_estimate(figure.estimate)}{target}".rstrip())

    cells = ", ".join(f"{name.upper()} {count}" for name, count in tally.confusion._asdict().items())
    repeats = f"; repeats counted once: {tally.repeats}" if tally.repeats else ""
    lines += ["", f"{cells}; {tally.scored} of {tally.total} scored by {run.scorer_name}{repeats}."]

    if (alone := summary.criteria_alone(tally)) and run.learned:
        lines.append("It learns from the labels, so this does not prove the criteria's wording.")
        lines.append(f"MCC from the criteria alone: {describe_estimate(alone['mcc'])}")
        lines.append("That is the figure which proves the wording.")
    elif alone and tally.scored:
        lines.append("There were too few labels to learn from, so it read the criteria alone.")
    return lines + evidence_lines(Checklist(count_evidence(run)))
