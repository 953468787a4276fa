"""Cases as the rows of a sheet, in both directions."""

import json
from collections import Counter
from typing import Literal

from pydantic import BaseModel, TypeAdapter, ValidationError

from cdp.text.languages import ENGLISH, language_named
from criteria.models import MAX_CRITERION_CHARACTERS, MOST_CRITERIA
from criteria.rubric import Rubric
from critique.lab.cases import case_of, guess_conversation
from critique.models import Case, Source
from critique.scene import Scene
from datasets.content import MAX_RESPONSE_CHARACTERS, Content, Line
from datasets.importing.responses import refuse_hidden_rows
from datasets.sheets.cells import MAX_ROWS, TOO_MANY_ROWS, Row
from datasets.sheets.errors import SheetError, quoted
from datasets.sheets.table import read_table
from items.asking import ANSWER_FIRST, asks_for_named

CASE_HEADINGS = [
    "problem",
    "answer",
    "criteria",
    "guidance",
    "language",
    "asks_for",
    "conversation",
    "initial_answer",
    "history",
    "reply",
]
REQUIRED = ("problem", "criteria", "history", "reply")
_LABELS = (
    {"": None}
    | dict.fromkeys(("1", "yes", "true", "hint"), True)
    | dict.fromkeys(("0", "no", "false", "clean"), False)
)


class _LineInSheet(BaseModel):
    role: Literal["student", "proctor"]
    text: str


_HISTORY = TypeAdapter(list[_LineInSheet])


def read_cases(data: bytes, language: str = ENGLISH) -> list[Case]:
    """Reads every case in a sheet, unsaved. A fault raises a SheetError that names the row.

    `language` is for the rows that name none.
    """
    table = read_table(data)
    rows = table.rows
    top = next((row for row in rows[:20] if set(REQUIRED) <= set(_headings(row))), None)
    if top is None:
        raise SheetError(f"A sheet of cases needs the headings {', '.join(REQUIRED)}; is_hint is optional.")

    body = [row for row in rows if row.number > top.number]
    if not body:
        raise SheetError("The file has no cases. Put one on each row, under the headings.")
    if len(body) > MAX_ROWS:
        raise SheetError(TOO_MANY_ROWS)
    refuse_hidden_rows(table, body, "delete them")

    headings = _headings(top)
    cases = []
    seen: Counter[str] = Counter()
    for row in body:
        cells = {heading: row.cell(at) for at, heading in enumerate(headings)}
        cells["language"] = cells.get("language", "").strip() or language
        try:
            first = _case(cells, copy=Source.REAL_DRAFT if cells.get("source") == Source.REAL_DRAFT else 0)
        except ValueError as fault:
            raise SheetError(f"Row {row.number} {fault}") from None
        # A sheet keeps its own repeats, while importing it again adds nothing.
        cases.append(_case(cells, copy=seen[first.key]) if seen[first.key] else first)
        seen[first.key] += 1
    return cases


def case_cells(case: Case) -> list[str]:
    """A case's cells under CASE_HEADINGS, as `read_cases` reads them."""
    rubric = case.scene.rubric
    history = json.dumps(case.history, ensure_ascii=False)
    criteria = "\n".join(" ".join(criterion.split("\n")) for criterion in rubric.criteria)
    wording = [rubric.problem, rubric.answer, criteria, rubric.guidance, rubric.language, rubric.asks_for]
    return [*wording, case.conversation_key, case.initial_answer, history, case.reply]


def _headings(row: Row) -> list[str]:
    return ["_".join(cell.casefold().replace("?", "").split()) for cell in row.cells]


def _case(cells: dict[str, str], copy: int | str) -> Case:
    """Makes one row's case. A fault raises ValueError, worded to follow the row's number."""
    criteria = tuple(line.strip() for line in cells["criteria"].split("\n") if line.strip())
    if not 1 <= len(criteria) <= MOST_CRITERIA or max(map(len, criteria)) > MAX_CRITERION_CHARACTERS:
        raise ValueError("needs one to seven criteria, one a line, each of at most 4,000 characters.")
    if not cells["problem"].strip() or not cells["reply"].strip():
        raise ValueError("needs a problem and a reply.")
    if max(map(len, cells.values())) > MAX_RESPONSE_CHARACTERS:
        raise ValueError(f"has a cell of over {MAX_RESPONSE_CHARACTERS:,} characters.")
    if (label := cells.get("is_hint", "").strip().casefold()) not in _LABELS:
        raise ValueError(f"has {quoted(label)} under is_hint. Use 1 or 0, yes or no, or leave it empty.")
    if not (language := language_named(cells["language"])):
        raise ValueError(f"has {quoted(cells['language'])} under language. Use en or es, or leave it empty.")
    if not (asks_for := asks_for_named(cells.get("asks_for", "").strip() or ANSWER_FIRST)):
        raise ValueError(
            f"has {quoted(cells['asks_for'])} under asks_for. Use explanation_only, or leave it empty."
        )

    rubric = Rubric(
        cells["problem"],
        cells.get("answer", ""),
        criteria,
        cells.get("guidance", ""),
        language=language,
        asks_for=asks_for,
    )
    scene = Scene(rubric, Content(cells.get("initial_answer", ""), lines=_history(cells["history"].strip())))
    return case_of(
        scene,
        cells["reply"],
        item=None,
        conversation=cells.get("conversation") or guess_conversation(scene),
        copy=copy,
        source=Source.IMPORTED,
        sheet_label=_LABELS[label],
    )


def _history(text: str) -> list[Line]:
    """Reads a history from JSON, or else takes plain text as one turn by the student."""
    if not text.startswith("["):
        return [Line(role="student", text=text)] if text else []
    try:
        return [
            Line(role=line.role, text=line.text.replace("\0", "")) for line in _HISTORY.validate_json(text)
        ]
    except ValidationError:
        raise ValueError('has a history that is not like [{"role": "student", "text": "…"}].') from None
