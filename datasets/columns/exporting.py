"""The columns in which an export holds responses' optional fields. Import offers them back."""

from collections.abc import Mapping, Sequence

from datasets.columns.names import BY, CREDIT_HEADING, GROUP_PREFIX, ID_HEADING, RATER_PREFIX
from datasets.columns.votes import SETTLED
from datasets.models import Response
from datasets.sheets.apostrophes import Cell

_ORDER = (ID_HEADING, RATER_PREFIX, "criterion_", CREDIT_HEADING, GROUP_PREFIX)


def optional_cells(response: Response, criterion_ids: Sequence[int]) -> dict[str, Cell]:
    """The response's filled cells, by heading. Criteria are numbered in the order of `criterion_ids`."""
    cells: dict[str, Cell] = {ID_HEADING: response.external_id, CREDIT_HEADING: response.label_credit}
    cells |= {RATER_PREFIX + rater: label for rater, label in response.rater_labels.items()}
    cells |= {GROUP_PREFIX + heading: value for heading, value in response.groups.items()}

    for rater, ticks in response.criterion_labels.items():
        whose = "" if rater == SETTLED else f" {BY}{rater}"
        for number, key in enumerate(map(str, criterion_ids), 1):
            if key in ticks:
                cells[f"criterion_{number}{whose}"] = int(ticks[key])
    return {heading: cell for heading, cell in cells.items() if cell != ""}


def optional_headings(rows: Sequence[Mapping[str, Cell]]) -> list[str]:
    used = sorted({heading for row in rows for heading in row})
    return [heading for start in _ORDER for heading in used if heading.startswith(start)]
