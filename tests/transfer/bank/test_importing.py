import pytest
from django.urls import reverse

from cdp.jobs.models import Job
from cdp.refusal import Refusal
from cdp.transfer.bank import storing
from criteria.versions import current_version
from datasets.models import Response
from datasets.sheets.export import to_workbook
from datasets.similarity.checks import pending_check
from items.models import Item
from tests.transfer.bank.steps import ITEMS, RESPONSES, ImportPage, changed


def criteria_of(external_id):
    return current_version(Item.objects.get(external_id=external_id)).criteria


def test_two_sheets_become_items_with_criteria_responses_and_raters(client, workspace, owner):
    page = ImportPage(client, workspace, ITEMS, RESPONSES)
    assert "2 new items and 4 new responses" in page.text
    assert not Item.objects.exists()

    assert "Imported 2 new items and 4 new responses." in page.choose(take=["id", "rater"]).confirm()
    item = workspace.items.get(external_id="A1")
    assert (item.title, item.answer, item.owner) == ("How many rides fit in 39 credits?", "7", owner)
    assert criteria_of("A1") == ["Rides are whole\n- No halves", "One more goes over"]
    assert dict(item.responses.values_list("external_id", "label")) == {"r1": "correct", "r2": "incorrect"}

    # Agreement is 3/4 and chance is 34/64.
    for name in ("bank_notices", "bank_agreement"):
        text = client.get(reverse(name, args=[workspace.pk])).text
        assert "2 raters all agree on 3 of 4 responses" in text
        assert "0.467" in text


def test_raters_are_stored_only_when_chosen(client, workspace):
    ImportPage(client, workspace, ITEMS, RESPONSES).confirm()
    assert [response.rater_labels for response in Response.objects.all()] == [{}] * 4


@pytest.mark.parametrize(
    "files",
    [
        {"items": RESPONSES, "responses": ITEMS},
        {"items": to_workbook({"About": [["Read me first"]], "One": RESPONSES, "Two": ITEMS})},
    ],
)
def test_sheets_are_told_apart_by_their_headings(client, workspace, files):
    assert "Imported 2 new items and 4 new responses." in ImportPage(client, workspace, **files).confirm()


def test_a_second_sheet_of_responses_is_never_dropped_unasked(client, workspace):
    book = to_workbook({"Items": ITEMS, "7A": RESPONSES[:3], "7B": RESPONSES[:2]})
    page = ImportPage(client, workspace, book)
    assert "More than one sheet could hold the responses" in page.confirm()
    assert "2 new items and 1 new response." in page.choose(responses_sheet="items/7B").confirm()


def test_a_problem_of_many_lines_does_not_hide_the_separator(client, workspace):
    problem = 'Read this.\n"Seven," she said, "is enough."\nAnswer:\nExplanation:\nIs she right?'
    ImportPage(client, workspace, changed(ITEMS, 2, "problem", problem)).confirm()
    assert workspace.items.get(external_id="A1").problem == problem


def test_responses_may_follow_their_items(client, workspace):
    assert "Choose the sheet of items too" in ImportPage(client, workspace, responses=RESPONSES).text
    assert "Imported 2 new items." in ImportPage(client, workspace, ITEMS).confirm()
    assert "Imported 4 new responses." in ImportPage(client, workspace, responses=RESPONSES).confirm()


def test_columns_with_other_headings_can_be_chosen(client, workspace):
    items = [["Ref.", "Wording", "Needs"], ["A1", "How many rides?", "Says seven"]]
    responses = [["For", "explanation", "label"], ["A1", "Seven", "correct"]]
    page = ImportPage(client, workspace, items, responses)
    assert "which column holds the problems" in page.text

    page.choose(items_id=0, items_problem=1, items_rubric=2, item_column=0, initial_answer="")
    assert "Imported 1 new item and 1 new response." in page.confirm()
    assert criteria_of("A1") == ["Says seven"]


@pytest.mark.parametrize(
    ("items", "responses", "said"),
    [
        (changed(ITEMS, 3, "item_id", "A1"), RESPONSES, "“items.csv”: Row 3 has the id “A1”, as row 2 does"),
        (changed(ITEMS, 3, "item_id", " "), RESPONSES, "“items.csv”: Row 3 has no id"),
        (changed(ITEMS, 2, "problem", ""), RESPONSES, "“items.csv”: Row 2 has no problem"),
        (changed(ITEMS, 3, "answer", "7" * 4001), RESPONSES, "Row 3, column C, has 4,001 characters"),
        (changed(ITEMS, 3, "rubric", "x" * 4001), RESPONSES, "Criterion 1 has 4,001 characters"),
        (ITEMS, changed(RESPONSES, 5, "item_id", "B9"), "row 5 (“B9”)"),
        (ITEMS, changed(RESPONSES, 5, "item_id", ""), "row 5 (no id)"),
        (ITEMS, changed(RESPONSES, 5, "label", "maybe"), "“responses.csv”: Row 5 has the label “maybe”"),
        (ITEMS, changed(RESPONSES, 5, "response_id", "r3"), "Rows 4 and 5 both have the id “r3”"),
        (b"%PDF-1.7", RESPONSES, "“items.csv”: This file is not a spreadsheet"),
        (ITEMS[:1], None, "It has no items"),
    ],
)
def test_a_fault_is_named_and_nothing_is_stored(client, workspace, items, responses, said):
    page = ImportPage(client, workspace, items, responses)
    assert said in page.text
    assert said in page.confirm()
    assert not Item.objects.exists()


def test_orphans_can_be_left_out(client, workspace):
    page = ImportPage(client, workspace, ITEMS, changed(RESPONSES, 5, "item_id", "B9"))
    assert "Imported 2 new items and 3 new responses." in page.choose(skip_orphans="on").confirm()


def test_files_that_were_not_previewed_are_previewed_instead(client, workspace):
    page = ImportPage(client, workspace, ITEMS)
    page.files["items"] += b"A3,Another problem,,\r\n"
    assert "3 new items" in page.confirm()
    assert not Item.objects.exists()


def test_more_than_seven_criteria_can_be_corrected_or_joined(client, workspace):
    items = changed(ITEMS, 3, "rubric", "\n".join(f"- Step {number}" for number in range(1, 10)))
    page = ImportPage(client, workspace, items)
    assert "It has 9 criteria, and the most is 7" in page.confirm()

    assert "It has 9 criteria" not in page.correct(1, "Step 1\n  Step 2").choose().text
    ImportPage(client, workspace, items).choose(join_extra="on").confirm()
    assert criteria_of("A2")[5:] == ["Step 6", "All of these:\n- Step 7\n- Step 8\n- Step 9"]


def test_a_correction_is_stored_and_outlasts_the_same_import(client, workspace):
    ImportPage(client, workspace, ITEMS).correct(2, "- Gives an equation\r\n  that is never true").confirm()
    assert "Nothing was changed" in ImportPage(client, workspace, ITEMS).confirm()
    assert criteria_of("A2") == ["Gives an equation\nthat is never true"]


def test_an_answer_can_stand_in_for_a_missing_rubric(client, workspace):
    ImportPage(client, workspace, [row[:3] for row in ITEMS]).choose(use_answers="on").confirm()
    assert criteria_of("A2") == ["x = x + 1"]


def test_labels_for_criteria_must_fit_the_rubric(client, workspace):
    responses = [["item_id", "explanation", "label", "criteria_rater_1"], ["A1", "Whole", "partial", "1;0;0"]]
    page = ImportPage(client, workspace, ITEMS, responses).choose(take="criteria")
    assert "Row 2 has labels for 3 criteria" in page.confirm()

    page.correct(1, "Whole\nOver\nChecks").confirm()
    assert list(Response.objects.get().criterion_labels.values()) == [{"1": True, "2": False, "3": False}]


def test_the_preview_of_a_big_bank_sends_few_fields(client, workspace):
    items = [ITEMS[0], *([f"B{number}", "How many?", "7", "- Says seven"] for number in range(500))]
    page = ImportPage(client, workspace, items)
    assert page.text.count("<li data-item>") == 500
    assert len(page.fields) < 30


def test_near_duplicates_are_looked_for_only_when_a_page_needs_them(client, workspace):
    ImportPage(client, workspace, ITEMS, RESPONSES).confirm()
    assert not Job.objects.exists()
    assert pending_check(workspace.items.first())


@pytest.mark.parametrize(("rows_at_once", "stored"), [(2500, 0), (1, 1)])
def test_an_import_that_stops_leaves_whole_items_and_carries_on(
    client, workspace, monkeypatch, rows_at_once, stored
):
    def fail_at_second_item(item, *arguments, **options):
        if item.external_id == "A2":
            raise Refusal("It could not be stored.", "stale")
        return import_responses(item, *arguments, **options)

    import_responses = storing.import_responses
    monkeypatch.setattr(storing, "ROWS_AT_ONCE", rows_at_once)
    monkeypatch.setattr(storing, "import_responses", fail_at_second_item)
    page = ImportPage(client, workspace, ITEMS, RESPONSES)
    assert "Import again to carry on" in page.confirm()
    assert (Item.objects.count(), Response.objects.count()) == (stored, 2 * stored)

    monkeypatch.undo()
    page.confirm()
    assert (Item.objects.count(), Response.objects.count()) == (2, 4)
