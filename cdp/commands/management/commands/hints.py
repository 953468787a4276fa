import sys
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from cdp.commands import files
from cdp.refusal import Refusal
from cdp.text.languages import ENGLISH, LANGUAGE_NAMES
from critique.in_use import with_default_prompt
from critique.judge_prompts import add_built_in_prompts
from critique.judging import count_judged_on_ideas_alone
from critique.lab.accuracy import Accuracy, LabelledCases
from critique.lab.case_sheets import read_cases
from critique.lab.cases import add_cases
from critique.lab.validation import start_validation
from datasets.sheets.errors import SheetError
from datasets.sheets.table import MAX_UPLOAD_BYTES


class Command(files.FileCommand):
    help = "Judge whether each reply in a sheet of cases is a hint. Exits 1 if any could not be judged."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "cases", type=Path, help="columns: problem, initial_answer, criteria, history, reply, is_hint"
        )
        parser.add_argument(
            "--language", choices=LANGUAGE_NAMES, default=ENGLISH, help="for rows with no language column"
        )
        files.add_model_option(parser)

    def handle(self, *, cases: Path, language: str, model: str, as_json: bool, **options: Any) -> None:
        data = files.read_bytes(cases, MAX_UPLOAD_BYTES + 1)
        try:
            read = read_cases(data, language)
        except SheetError as error:
            raise Refusal(f"{cases}: {error}", "bad_sheet") from None

        workspace = files.scratch_workspace()
        add_built_in_prompts(workspace)
        judge = with_default_prompt(workspace, files.choose_model(model))
        add_cases(workspace, read)

        rows = list(workspace.cases.order_by("pk").values_list("pk", "reply", "sheet_label"))
        self.stderr.write(f"Judging {len(rows):,} replies with {judge}.", str)
        validation = start_validation(workspace, judge, [pk for pk, _, _ in rows], 1, by=None)
        files.run_to_end(validation.job)
        if count := count_judged_on_ideas_alone(validation):
            self.stderr.write(f"Judged on ideas alone, for want of an initial answer: {count:,}.", str)

        validation.votes = validation.count_votes()
        said = {
            each.case_id: {"is_hint": each.is_hint, "reason": each.reason}
            for each in validation.judgements.all()
        }
        results = [
            {"reply": reply, "label": label, "is_hint": None} | said.get(pk, {}) for pk, reply, label in rows
        ]
        accuracy = Accuracy(validation, LabelledCases(workspace))
        verdicts = [result["is_hint"] for result in results]
        figures = {"kappa": accuracy.kappa, "recall": accuracy.recall, "false_alarms": accuracy.false_alarms}

        if as_json:
            counts = {"hints": verdicts.count(True), "unjudged": verdicts.count(None)}
            self.print_json(
                counts | {name: each.as_json() for name, each in figures.items()} | {"results": results}
            )
        else:
            self.stdout.write(
                f"Hints: {verdicts.count(True):,} of {len(rows):,}. Not judged: {verdicts.count(None):,}."
            )
            for name, figure in figures.items():
                self.stdout.write(
                    f"{name.replace('_', ' ').capitalize():14}{files.describe_estimate(figure)}"
                )
        if None in verdicts:
            sys.exit(1)
