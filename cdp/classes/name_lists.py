"""Reads a list of pupils as teachers paste it: typed, numbered, from a spreadsheet or from an email."""

import csv
import re
import unicodedata
from typing import NamedTuple

from cdp.classes.models import MAX_NAME_CHARACTERS, MOST_PUPILS
from cdp.refusal import Refusal

TOO_MANY = f"A class can have up to {MOST_PUPILS} pupils."

_WHOSE = r"((student|pupil|child|legal|preferred)(['’]?s)? )?"
_HEADINGS = {
    "forename": re.compile(rf"{_WHOSE}(first ?name|forename|given name)s?|first|nombres?"),
    "surname": re.compile(rf"{_WHOSE}(last ?name|surname|family name)s?|last|apellido\(?s?\)?"),
    "name": re.compile(rf"{_WHOSE}(full |nick)?names?|students?|pupils?|alumn[oa]s?|estudiantes?"),
    "email": re.compile(rf"{_WHOSE}e-?mail( address)?|correo"),
    "id": re.compile(rf"{_WHOSE}(id( number)?|upn)|student number|sis (user|login) id"),
}
_NUMBERING = re.compile(r"^(\(?#?\d{1,3}(\s*[.):–-]\s*|\s+)|[-–•*·]\s*)(?=[^\W\d])")
_EMAIL = re.compile(r"[<(]?([^\s<>(),;@]+@[^\s<>(),;@]+)[>)]?")
_ID = re.compile(r"[A-Za-z]{0,3}\d{4,}[A-Za-z]?")
_NOT_A_NAME = re.compile(r"[mfynx]|male|female|yes|no|true|false|n/a|.*[\d@].*|\W*", re.I)
_INVISIBLE = dict.fromkeys(map(ord, "\0\u200b\u200e\u200f\ufeff"))


class Listed(NamedTuple):
    name: str
    reference: str = ""


def number_in(pasted: str) -> int | None:
    """How many pupils are wanted, if a number is all that was given."""
    found = re.fullmatch(r"(\d{1,9})( pupils| students)?", pasted.strip(), re.I)
    return int(found[1]) if found else None


def read_names(pasted: str) -> list[Listed]:
    """The pupils, in the order given. Other columns, such as dates of birth, are dropped."""
    lines = [line for line in pasted.translate(_INVISIBLE).splitlines() if line.strip()]
    if len(lines) > 2 * MOST_PUPILS or any(len(line) > 20_000 for line in lines):
        raise Refusal(TOO_MANY, "too_many")

    rows = [_cells(line) for line in lines]
    # A title may come before the headings.
    headed = next((place for place, row in enumerate(rows[:5]) if _has_names(_columns(row))), None)
    if headed is None:
        pupils = _without_headings(lines, rows)
    else:
        columns = _columns(rows[headed])
        pupils = [_under(columns, row, len(rows[headed])) for row in rows[headed + 1 :]]

    pupils = [pupil for pupil in pupils if pupil.name and pupil.name != "Points Possible"]
    for number, pupil in enumerate(pupils, 1):
        if max(map(len, pupil)) > MAX_NAME_CHARACTERS:
            raise Refusal(f"Name {number} is too long. Put each pupil on a line of their own.", "too_long")
    if not pupils:
        raise Refusal("No names were found. Put each on a line of its own, or type how many.", "no_names")
    return pupils


def tidy(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).split())


def _cells(line: str) -> list[str]:
    delimiter = next((mark for mark in "\t;" if mark in line), ",")
    return [tidy(cell) for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))]


def _columns(row: list[str]) -> dict[str, int]:
    """Where each kind of column first comes, if this is a row of headings."""
    headings = [cell.casefold().replace("_", " ").rstrip(":") for cell in row]
    return {
        kind: place
        for place, heading in reversed(list(enumerate(headings)))
        for kind, pattern in _HEADINGS.items()
        if pattern.fullmatch(heading)
    }


def _has_names(columns: dict[str, int]) -> bool:
    return bool(columns.keys() - {"email", "id"})


def _under(columns: dict[str, int], row: list[str], width: int) -> Listed:
    if width == 1:
        return _one_pupil(", ".join(filter(None, row)))
    cells = {kind: row[place] for kind, place in columns.items() if place < len(row)}
    if "surname" in columns:
        name = f"{cells.get('forename') or cells.get('name', '')} {cells.get('surname', '')}"
    else:
        name = cells.get("name") or cells.get("forename", "")
    return Listed(_one_pupil(name).name, cells.get("email") or cells.get("id", ""))


def _without_headings(lines: list[str], rows: list[list[str]]) -> list[Listed]:
    rows = [[cell for cell in row if cell] for row in rows]
    if _is_a_running_list(lines, rows):
        return [_one_pupil(cell) for row in rows for cell in row]

    # A column that never changes holds the class or its teacher.
    unchanging = set.intersection(*map(set, rows)) if len(rows) > 3 else set()
    return [
        _in_cells(
            [cell for cell in row if cell not in unchanging] or row,
            has_columns=bool(re.search("[\t;]", line)),
        )
        for line, row in zip(lines, rows, strict=True)
        if row
    ]


def _is_a_running_list(lines: list[str], rows: list[list[str]]) -> bool:
    """Whether commas or semicolons part pupils, as in "Ada, Bram, Cleo", and not one pupil's details."""
    cells = [cell for row in rows for cell in row]
    if any("\t" in line for line in lines) or any(
        _NOT_A_NAME.fullmatch(_EMAIL.sub("", cell)) for cell in cells
    ):
        return False
    if len(rows) == 1:
        return len(cells) > 2 or ";" in lines[0] or all(" " in cell for cell in cells)
    return 2 * sum(len(row) > 2 for row in rows) >= len(rows)


def _in_cells(cells: list[str], *, has_columns: bool) -> Listed:
    if len(cells) == 1:
        return _one_pupil(cells[0])

    references = [cell for cell in cells if _EMAIL.fullmatch(cell) or _ID.fullmatch(cell)]
    unnumbered = [_NUMBERING.sub("", cell) for cell in cells]
    names = [cell for cell in unnumbered if not _NOT_A_NAME.fullmatch(_EMAIL.sub("", cell))]
    if len(cells) == 2 and not has_columns and not references and not cells[0].isdecimal():
        return _one_pupil(", ".join(cells))

    if not names:
        names = references[:1] or cells[-1:]
    pupil = _one_pupil(names[0] if "," in names[0] else " ".join(names[:2]))
    return Listed(pupil.name, references[0] if references else pupil.reference)


def _one_pupil(text: str) -> Listed:
    """Drops any numbering, takes out any email, and turns "Quill, Ada" round."""
    email = _EMAIL.search(text)
    name = _NUMBERING.sub("", tidy(_EMAIL.sub("", text)).strip('", ')) or (email[1] if email else "")
    surname, _, forename = name.partition(",")
    return Listed(tidy(f"{forename} {surname}"), email[1] if email else "")
