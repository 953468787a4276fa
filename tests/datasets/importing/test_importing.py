import pytest
from bs4 import BeautifulSoup
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from datasets.content import Content
from datasets.responses import change_response
from datasets.sheets.export import to_xlsx
from tests.datasets.sheets.files import HEADINGS, edited_xlsx

SHEET = (
    b"answer,explanation,label\n7,No half rides,Correct\n8,I rounded up,wrong\n8,I rounded up,wrong\n7,idk,\n"
)


class ImportPage:
    """Sends back what the preview's fields hold, as the browser does."""

    def __init__(self, client, item, data, query=""):
        self.client = client
        self.item = item
        self.data = data
        self.query = query
        self.fields = {}
        self.send()

    def send(self, to="preview_import", **changes):
        url = reverse(to, args=[self.item.pk]) + self.query
        posted = self.fields | changes | {"file": SimpleUploadedFile("sheet", self.data)}
        page = BeautifulSoup(self.client.post(url, posted).text, "html.parser")
        self.text, self.fields = " ".join(page.text.split()), {}
        for field in page.select(
            "input[name]:not([type=checkbox]), [name][checked]:not([name=again]), select"
        ):
            chosen = (field.find(selected=True) or field.option) if field.name == "select" else field
            self.fields.setdefault(field["name"], []).append(
                chosen.get("value", "on" if field.has_attr("checked") else "")
            )
        return self

    def confirm(self, **changes):
        return self.send("confirm_import", **changes)


def stored(item):
    return list(item.responses.order_by("pk").values_list("initial_answer", "explanation", "label"))


@pytest.mark.parametrize("as_workbook", [False, True])
def test_nothing_is_stored_until_the_preview_is_confirmed(client, item, as_workbook):
    headings, *rows = [line.split(",") for line in SHEET.decode().splitlines()]
    page = ImportPage(client, item, to_xlsx(headings, rows) if as_workbook else SHEET)
    assert "Import 4 responses" in page.text and not stored(item)
    page.confirm()
    assert stored(item) == [
        ("7", "No half rides", "correct"),
        *[("8", "I rounded up", "incorrect")] * 2,
        ("7", "idk", ""),
    ]


def test_importing_twice_adds_nothing_unasked(client, item, owner):
    ImportPage(client, item, SHEET).confirm()
    change_response(
        item.responses.first(), edition=1, label="partial", content=Content("7", "Edited"), by=owner
    )
    page = ImportPage(client, item, SHEET)
    assert "not added again: 4" in page.text and "differs in row 2" in page.text
    page.confirm()
    assert len(stored(item)) == 4
    ImportPage(client, item, SHEET).confirm(again="on")
    assert len(stored(item)) == 8


def test_the_preview_names_every_row_whose_label_differs(client, item):
    sheet = "answer,explanation,label\n" + "".join(f"7,Reason {number},correct\n" for number in range(12))
    ImportPage(client, item, sheet.encode()).confirm()
    page = ImportPage(client, item, sheet.replace("correct", "partial").encode())
    assert "the item keeps its own: 12" in page.text
    assert "rows 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13." in page.text


def test_a_double_click_adds_every_row_once(client, item):
    ImportPage(client, item, SHEET).confirm()
    page = ImportPage(client, item, SHEET).send(again="on")
    shown = page.fields
    for _ in range(2):
        page.fields = shown
        page.confirm(again="on")
    assert len(stored(item)) == 8


def test_a_sheet_can_be_chosen_again_after_one_of_its_responses_is_removed(client, item):
    ImportPage(client, item, SHEET).confirm()
    client.post(reverse("remove_response", args=[item.responses.first().pk]))
    assert "1 had been removed" in ImportPage(client, item, SHEET).text


def test_a_sheet_labelled_later_labels_the_responses_already_here(client, item):
    ImportPage(client, item, SHEET).confirm()
    ImportPage(client, item, SHEET.replace(b"idk,", b"idk,incorrect")).confirm()
    assert stored(item)[3:] == [("7", "idk", "incorrect")]


def test_a_scale_is_asked_about_and_settled_in_the_preview(client, item):
    page = ImportPage(client, item, b"explanation,label\nnone,1\nsome,2\nall,3\n").confirm()
    assert "What do the scores 1 to 3 mean?" in page.text and not stored(item)
    page.confirm(meaning=["incorrect", "partial", "correct"])
    assert [label for *_, label in stored(item)] == ["incorrect", "partial", "correct"]


def test_only_chosen_columns_are_stored(client, item):
    page = ImportPage(client, item, b"name,Q1,Q2,label\nPupil 41,7,No half rides,correct\n")
    assert "not clear which column" in page.text
    page.confirm(initial_answer="1", explanation="2")
    assert stored(item) == [("7", "No half rides", "correct")]
    assert "Pupil" not in str(item.responses.values())


def test_choices_made_for_one_file_never_apply_to_another(client, item):
    page = ImportPage(client, item, SHEET)
    page.data = b"label,explanation\ncorrect,Other order\n"
    page.confirm()
    assert not stored(item)
    page.confirm()
    assert stored(item) == [("", "Other order", "correct")]


def test_the_encoding_can_be_chosen_in_the_preview(client, item):
    page = ImportPage(client, item, "explanation,label\nx ≤ 4,correct\n".encode("mac-roman"))
    assert "not in the encoding" in page.confirm(encoding="utf-8").text
    page.send(encoding="mac-roman").confirm()
    assert stored(item) == [("", "x ≤ 4", "correct")]


def test_hidden_rows_are_settled_in_the_preview(client, item):
    rows = [HEADINGS, ["1", "Withdrawn", "wrong"], ["7", "No half rides", "correct"]]
    data = edited_xlsx(rows, lambda book, sheet: sheet.set_row(1, options={"hidden": True}))
    page = ImportPage(client, item, data).confirm()
    assert "hidden or filtered rows: 2" in page.text and not stored(item)
    page.send(hidden_rows="skip").confirm()
    assert stored(item) == [("7", "No half rides", "correct")]
