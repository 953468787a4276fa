import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from cdp.privacy.erasing import erase
from cdp.refusal import StaleEdit
from datasets.columns.correcting import correct_columns
from datasets.content import Content
from datasets.importing.importer import import_responses
from datasets.importing.responses import SheetResponse
from datasets.models import Response
from datasets.responses import change_response, remove_response
from tests.datasets.columns.sheets import SHEET, columns_of, import_all, preview
from tests.datasets.importing.test_importing import ImportPage

CORRECTED = SHEET.replace("I guessed,incorrect", "I counted,partial").replace("English", "Polish")


def test_the_same_sheet_again_changes_nothing(client, item):
    import_all(client, item)
    before = list(item.responses.values())
    page = ImportPage(client, item, SHEET.encode())
    assert page.fields["take"] == ["id"]

    page = preview(client, item)
    assert "left as they are: 3" in page.text
    page.confirm(again="on")
    assert list(item.responses.values()) == before


def test_a_second_import_says_what_would_change_and_updates_by_id(client, item, owner):
    *_, third = import_all(client, item)
    item.refresh_from_db()
    revision = item.revision

    page = preview(client, item, CORRECTED)
    assert "Will be updated: 1" in page.text and "new text; incorrect becomes partial" in page.text
    page.confirm()

    with pytest.raises(StaleEdit):
        change_response(third, edition=1, label="correct", by=owner)
    assert (third.explanation, third.label, third.groups) == (
        "I counted",
        "partial",
        {"Home language": "Polish"},
    )
    item.refresh_from_db()
    assert item.responses.count() == 3 and item.revision > revision


def test_another_classs_sheet_with_the_same_numbers_overwrites_nothing_unasked(client, item):
    import_all(client, item)
    ImportPage(client, item, b"id,explanation,label\na1,Something else,incorrect\n").confirm()
    assert item.responses.count() == 4


def test_blank_cells_and_missing_columns_change_nothing(client, item):
    import_all(client, item)
    before = columns_of(item)
    preview(client, item, "id,explanation,label\na2,Rides are whole,\n", ["id"]).confirm()
    assert columns_of(item) == before


def test_new_text_loses_the_labels_that_were_given_to_the_old(client, item):
    import_all(client, item)
    preview(client, item, "id,explanation\na2,Something else\n", ["id"]).confirm()

    response = item.responses.get(external_id="a2")
    assert (response.rater_labels, response.criterion_labels) == ({}, {})
    assert response.groups


def test_an_old_sheet_does_not_undo_an_edit_made_here(client, item, owner):
    *_, third = import_all(client, item)
    change_response(third, edition=1, label="partial", content=Content("", "Mended"), by=owner)

    *_, third = import_all(client, item)
    assert (third.explanation, third.label, third.rater_labels) == ("Mended", "partial", {})


def test_a_label_corrected_here_stands_until_replacing_it_is_chosen(client, item, owner):
    *_, third = import_all(client, item, take=["id"])
    change_response(third, edition=1, label="partial", by=owner)

    # The first of these gives it the other columns, which must not make its edit forgotten.
    for _ in range(2):
        assert "Those edits are kept" in preview(client, item).text
        *_, third = import_all(client, item)
        assert (third.label, third.labelled_by, third.groups) == (
            "partial",
            owner,
            {"Home language": "English"},
        )

    *_, third = import_all(client, item, replace_edits="on")
    assert third.label == "incorrect"
    assert "Edited here" not in preview(client, item, CORRECTED).text


@pytest.mark.parametrize(
    "correction",
    [
        {"rater_labels": {"human_1": "correct"}},
        {"groups": {"Home language": "Polish"}},
        {"criterion_labels": {"rater_1": {"1": True, "2": False}}},
    ],
)
def test_a_corrected_column_stands_too(client, item, owner, correction):
    *_, third = import_all(client, item)
    correct_columns(third, edition=1, by=owner, **correction)
    before = columns_of(item)
    import_all(client, item)
    assert columns_of(item) == before


def test_replacing_edits_covers_none_made_since_the_preview(client, item, owner):
    _, second, third = import_all(client, item)
    change_response(second, edition=1, label="correct", by=owner)
    page = preview(client, item, CORRECTED, replace_edits="on")
    change_response(third, edition=1, label="correct", by=owner)

    page.confirm()
    assert "has changed since this preview" in page.text and "new text; correct becomes partial" in page.text
    assert item.responses.get(pk=third.pk).label == "correct"
    page.confirm()
    assert item.responses.get(pk=third.pk).label == "partial"


@pytest.mark.parametrize("fate", ["sealed", "erased", "removed"])
def test_a_response_that_is_out_of_use_is_neither_changed_nor_added_again(client, item, fate):
    *_, third = import_all(client, item)
    if fate == "sealed":
        item.responses.filter(pk=third.pk).update(sealed=True)
    elif fate == "erased":
        erase(item.workspace, third.lineage)
    else:
        remove_response(third, by=None)
    before = list(Response.with_sealed.order_by("pk").values())

    page = preview(client, item, CORRECTED)
    assert "I guessed" not in page.text and "Will be updated" not in page.text
    page.confirm()
    assert list(Response.with_sealed.order_by("pk").values()) == before


def test_a_sheet_for_the_sealed_set_puts_no_text_into_the_working_set(client, item):
    import_all(client, item)
    before = columns_of(item)
    preview(client, item, CORRECTED, query="?sealed").confirm()
    assert columns_of(item) == before


def test_responses_that_came_without_their_columns_gain_them(client, item):
    assert len(import_all(client, item, take=[])) == 3
    responses = import_all(client, item)
    assert [each.external_id for each in responses] == ["a1", "a2", "a3"]
    assert all(each.rater_labels and each.criteria_labelled_under for each in responses)


def test_a_sheet_saved_by_another_tool_names_the_same_ids_raters_and_groups(client, item):
    take = ["id", "rater", "group-3"]
    preview(client, item, "id,explanation,human_1,Language\n7,One,1,Español\n", take).confirm()
    before = columns_of(item)
    preview(client, item, "ID,explanation,HUMAN 1,LANGUAGE\n7.0,One,1.0,espan\u0303ol\n", take).confirm()
    assert columns_of(item) == before


def test_two_ids_are_two_responses_even_with_the_same_words(client, item):
    for own_id in ("1", "2"):
        preview(client, item, f"id,explanation,label\n{own_id},idk,incorrect\n", ["id"]).confirm()
    assert item.responses.count() == 2


def test_a_later_raters_labels_join_the_majority(client, item):
    preview(client, item, "id,explanation,rater_1,rater_2\n1,One,1,1\n2,Two,1,0\n", ["id", "rater"]).confirm()
    preview(client, item, "id,explanation,rater_3\n1,One,0\n2,Two,0\n", ["id", "rater"]).confirm()
    assert [row["label"] for row in columns_of(item)] == ["correct", "incorrect"]


def test_updating_takes_no_more_queries_for_more_rows(item):
    def queries(count, words):
        rows = [
            SheetResponse(n, Content("", f"{words} {n}"), "correct", external_id=str(n)) for n in range(count)
        ]
        with CaptureQueriesContext(connection) as captured:
            import_responses(item, rows, by=None)
        return len(captured)

    queries(20, "First")
    assert queries(2, "Second") == queries(20, "Third")
