"""The demo's items, read without a database."""

import json

from cdp.transfer.demo import FOLDER
from criteria.rubric import Rubric
from datasets.content import Content
from datasets.importing.layout import guess_layout
from datasets.importing.responses import read_responses
from datasets.sheets.table import read_table

FUNFAIR = "ride-credits"
EQUATION = "equation"


def read_demo(
    name: str, *, sharp: bool = True, sealed: bool = False
) -> tuple[Rubric, list[tuple[Content, str]]]:
    """The item with its sharp or its vague criteria, and its working or its sealed responses."""
    item = json.loads((FOLDER / f"{name}.json").read_bytes())
    criteria = item["suggested_criteria" if sharp else "criteria"]
    guidance = item["suggested_guidance"] if sharp else ""
    rubric = Rubric(item["problem"], item["answer"], tuple(criteria), guidance)

    sheet = f"{name}-sealed.csv" if sealed else f"{name}.csv"
    table = read_table((FOLDER / sheet).read_bytes())
    return rubric, [(row.content, row.label) for row in read_responses(table, guess_layout(table))]
