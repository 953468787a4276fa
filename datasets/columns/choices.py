"""Which of a sheet's other columns are to be stored, and as what."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from criteria.models import MOST_CRITERIA

OWN_ID = "id"
RATER = "rater"
GROUP = "group"
CREDIT = "credit"
# One cell holds a label for every criterion, as in 1;0;1.
PACKED = "criteria"
CRITERION_NUMBERS = {f"criterion_{number}": number for number in range(1, MOST_CRITERIA + 1)}

OPTIONAL_ROLES = {
    OWN_ID: "Your own id",
    RATER: "A rater's label",
    GROUP: "A group, such as home language",
    CREDIT: "Who gave the labels",
    PACKED: "Labels for all criteria, as in 1;0;1",
} | {role: f"A label for criterion {number}" for role, number in CRITERION_NUMBERS.items()}

MOST_RATERS = 50
MOST_GROUP_COLUMNS = 10
# A column with more values than this is names or ids, and no group in it could be compared.
MOST_GROUP_VALUES = 100
# For a rater's name, a credit, and a group's heading and value.
MAX_NAME_CHARACTERS = 100


@dataclass(frozen=True)
class OptionalColumns:
    # From a column's position to one of OPTIONAL_ROLES.
    roles: Mapping[int, str] = field(default_factory=dict)
    # Who gave the labels, for the rows that do not say.
    credit: str = ""
    # From a value in the raters' columns to a label, or to "" for none.
    rater_meanings: Mapping[str, str] = field(default_factory=dict)

    def positions(self, *roles: str) -> list[int]:
        return sorted(position for position, role in self.roles.items() if role in roles)

    @property
    def raters(self) -> list[int]:
        return self.positions(RATER)

    @property
    def criteria(self) -> list[int]:
        return self.positions(PACKED, *CRITERION_NUMBERS)
