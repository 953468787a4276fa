"""The bank's import page, used as a browser uses it."""

import csv
import io
import json
import re

from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from tests.reading import form_fields

ITEMS = [
    ["item_id", "problem", "answer", "rubric"],
    [
        "A1",
        "How many rides fit in 39 credits?",
        "7",
        "- Rides are whole\n  - No halves\n- One more goes over",
    ],
    ["A2", "Write an equation with no solution.", "x = x + 1", "1. Gives an equation\n2. It is never true"],
]
RESPONSES = [
    ["response_id", "item_id", "explanation", "label", "rater_1", "rater_2"],
    ["r1", "A1", "Rides are whole and more goes over", "correct", "1", "1"],
    ["r2", "A1", "I guessed", "incorrect", "0", "0"],
    ["r3", "A2", "x = x + 2 is never true", "correct", "1", "1"],
    ["r4", "A2", "x = 2", "incorrect", "0", "1"],
]


def as_csv(rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode()


def changed(rows, row, heading, value):
    """A copy with one cell changed. Rows are numbered as in a spreadsheet."""
    copy = [list(each) for each in rows]
    copy[row - 1][rows[0].index(heading)] = value
    return copy


class ImportPage:
    def __init__(self, client, workspace, items=None, responses=None):
        self.client = client
        self.workspace = workspace
        given = {"items": items, "responses": responses}
        self.files = {box: as_csv(it) if isinstance(it, list) else it for box, it in given.items() if it}
        self.fields = {}
        self.scripted = {}
        self.choose()

    def choose(self, **fields):
        self._send("preview_bank_import", fields)
        return self

    def correct(self, number, text, part="criteria"):
        """Types in the box of the item at this place in the list."""
        key = re.findall(rf'data-correction="({part}-\w+)"', self.text)[number - 1]
        self.scripted["corrections"] = json.dumps({key: text})
        return self

    def tick_replace(self):
        self.scripted["replace"] = ",".join(re.findall(r'data-replace="(\w+)"', self.text))
        return self

    def confirm(self):
        """Presses Import, and returns the text of the page that follows."""
        reply = self._send("confirm_bank_import", {})
        return self.client.get(reply["HX-Redirect"]).text if "HX-Redirect" in reply else reply.text

    def _send(self, name, fields):
        files = {box: SimpleUploadedFile(f"{box}.csv", data) for box, data in self.files.items()}
        sent = self.fields | self.scripted | fields | files
        reply = self.client.post(
            reverse(name, args=[self.workspace.pk]), sent, headers={"HX-Request": "true"}
        )
        assert reply.status_code == 200, reply.text
        if "HX-Redirect" not in reply:
            self.text = reply.text
            self.fields = form_fields(reply.content.decode())
        return reply
