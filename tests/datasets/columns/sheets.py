"""A sheet with every kind of optional column, and ways to import one."""

from datasets.models import OPTIONAL_FIELDS
from tests.datasets.importing.test_importing import ImportPage

HEADINGS = (
    "response_id,name,explanation,label,human_1,human_2,criteria_rater_1,criteria_rater_2,Home language\n"
)
ROWS = [
    "a1,Pupil 1,Rides are whole and more goes over,correct,1,1,1;1,1;1,Spanish\n",
    "a2,Pupil 2,Rides are whole,partial,0,1,1;0,1;1,spanish\n",
    "a3,Pupil 3,I guessed,incorrect,0,NA,0;0,,English\n",
]
SHEET = HEADINGS + "".join(ROWS)
EVERYTHING = ["id", "rater", "criteria", "group-8"]


def preview(client, item, sheet=SHEET, take=EVERYTHING, query="", **more):
    return ImportPage(client, item, sheet.encode(), query).send(take=take, **more)


def import_all(client, item, **more):
    preview(client, item, **more).confirm()
    return list(item.responses.order_by("pk"))


def columns_of(item):
    return list(item.responses.order_by("pk").values("explanation", "label", *OPTIONAL_FIELDS))
