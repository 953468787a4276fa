"""Rows from text: CSV in its dialects, and cells pasted from a spreadsheet."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from datasets.content import MAX_RESPONSE_CHARACTERS
from datasets.importing.headings import find_heading_row, heading_score, heads_items, names_a_role
from datasets.sheets.cells import MAX_HEADING_ROWS, ErrorCell, Row, filled_rows, storable
from datasets.sheets.dates import saved_date
from datasets.sheets.errors import SheetError, quoted

# The tab is first so that it wins ties: one pasted column of sentences must not split at its commas.
_SEPARATORS = "\t,;|"
_SAMPLE_CHARACTERS = 100_000
_EXCEL_SEPARATOR_LINE = re.compile(r'"?sep=([^\w\n"])"?[,;\t]*\n', re.IGNORECASE)
_CODE_FENCE = re.compile(r"\s*+```\w*\n(.*\n)```\s*+", re.DOTALL)
_QUOTED_CELL = re.compile(r'(?<![^\t\n])(?:(?P<whole>"(?:[^"]|"")*+"(?![^\t\n]))|"[^\t\n]*)')

_SAVED_ERRORS = {"#NAME?", "#VALUE!", "#REF!", "#DIV/0!", "#NUM!", "#ERROR!"}
_LABEL = r"(?:(?:in|partially )?correct|partial)"
# A stray quote that a later one happens to close is valid CSV, but leaves a row's end inside a cell.
_ROW_END = re.compile(rf"[,;\t|]{_LABEL}\n|\n{_LABEL}[,;\t|]\S|\t[^\t\n]*\n[^\n\t]+\t", re.IGNORECASE)


def read_delimited(data: bytes, encoding: str) -> list[Row]:
    text = storable(_decode_as(encoding, data))
    if fenced := _CODE_FENCE.fullmatch(text):
        text = fenced[1]
    if declared := _EXCEL_SEPARATOR_LINE.match(text):
        text = text[declared.end() :]
        separator = declared[1]
    else:
        separator = max(_SEPARATORS, key=lambda separator: _fit(text, separator))
    return filled_rows(_records(text, separator))


def looks_damaged(cell: str) -> bool:
    """True for text that reading would take for a spoilt fraction or formula, or a stray quote's work."""
    return _as_saved(cell) is not cell or bool("\n" in cell and _ROW_END.search(cell))


def _decode_as(encoding: str, data: bytes) -> str:
    try:
        text = data.decode(encoding)
        # Some codecs give lone surrogates, which cannot be stored.
        text.encode()
    except UnicodeError:
        raise SheetError(
            f"The file is not in the encoding {quoted(encoding)}. Choose another, or save it as UTF-8."
        ) from None
    except (LookupError, ValueError):
        raise SheetError(f"There is no encoding called {quoted(encoding)}. Try utf-8 or cp1252.") from None
    return text.removeprefix("\ufeff")


def _sample(text: str, separator: str) -> list[Row]:
    records = filter(any, csv.reader(io.StringIO(text[:_SAMPLE_CHARACTERS]), delimiter=separator))
    return [Row(number, cells) for number, cells in enumerate(islice(records, MAX_HEADING_ROWS))]


def _fit(text: str, separator: str) -> tuple[float, ...]:
    """Ranks a separator: best if it reveals named headings, then tabs in most rows, then other evidence."""
    rows = _sample(text, separator)
    if any(heads_items(row.cells) for row in rows):
        return (4,)

    headings = find_heading_row(rows)
    widths = Counter(len(row.cells) for row in rows if len(row.cells) > 1)
    share = max(widths.values(), default=0) / max(len(rows), 1)
    if headings and names_a_role(headings.cells):
        return 3, heading_score(headings.cells), len(headings.cells)
    if separator == "\t" and share > 0.5:
        return 2, share
    if headings:
        return 1, heading_score(headings.cells), len(headings.cells)
    return 0, share if share > 0.7 else 0


def _is_spaced(text: str, separator: str) -> bool:
    """True if the headings are typed as "a, b, c": that space is then no part of any cell."""
    rows = _sample(text, separator)
    headings = next((row for row in rows if heads_items(row.cells)), None) or find_heading_row(rows)
    later = headings.cells[1:] if headings and separator != "\t" else []
    return bool(later) and all(cell.startswith(" ") for cell in later)


def _records(text: str, separator: str) -> Iterator[list[str]]:
    spaced = _is_spaced(text, separator)
    if separator == "\t":
        text = _QUOTED_CELL.sub(_quote_pasted_cell, text)
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=spaced, strict=True)
    number = lines_read = 0
    try:
        for number, cells in enumerate(reader, start=1):
            if reader.line_num > lines_read + 1:
                _refuse_swallowed_rows(number, cells, separator)
            lines_read = reader.line_num
            yield list(map(_as_saved, cells))
    except csv.Error as error:
        line = next(islice(io.StringIO(text), lines_read, None), "")
        if "field limit" in str(error):
            raise SheetError(
                f"Row {number + 1} ({quoted(line)}) has a cell of more than {MAX_RESPONSE_CHARACTERS:,} "
                "characters. Shorten it, or close the quotation mark that it opens."
            ) from error
        raise _unclosed_quote(number + 1, line) from error


def _quote_pasted_cell(match: re.Match[str]) -> str:
    """Quotes a cell such as `"half" means 1/2`, which spreadsheets copy as it stands: not valid CSV."""
    cell = match[0]
    if match["whole"] or cell.count('"') % 2:
        return cell
    return '"' + cell.replace('"', '""') + '"'


def _refuse_swallowed_rows(number: int, cells: list[str], separator: str) -> None:
    for cell in cells:
        if not cell.startswith("'") and any(separator in end for end in _ROW_END.findall(cell)):
            raise _unclosed_quote(number, cell)


def _unclosed_quote(number: int, text: str) -> SheetError:
    return SheetError(
        f"Row {number} ({quoted(text)}) has a quotation mark that is not closed at the end of its cell. "
        'Close it, and double any that belong to the text (""), or send the spreadsheet itself.'
    )


def _as_saved(cell: str) -> str:
    """Marks the dates and errors that a spreadsheet made of what was typed. Other cells pass through."""
    if not 5 <= len(cell) <= 10:
        return cell
    return ErrorCell(cell) if cell in _SAVED_ERRORS else saved_date(cell) or cell
