import pytest

from datasets.columns.names import suggested_role
from datasets.columns.ticks import unpack
from datasets.columns.votes import settled_label
from tests.datasets.columns.sheets import SHEET, columns_of, import_all, preview
from tests.datasets.importing.test_importing import ImportPage
from tests.factories import make_item


def test_nothing_optional_is_stored_unless_it_is_chosen(client, item):
    page = ImportPage(client, item, SHEET.encode())
    assert "Raters' labels: human_1, human_2" in page.text
    page.confirm()

    filled = [[name for name, value in row.items() if value] for row in columns_of(item)]
    assert filled == [["explanation", "label"]] * 3


def test_the_chosen_columns_are_stored(client, item):
    _, second, third = import_all(client, item, credit="Two markers")

    assert (second.external_id, second.groups) == ("a2", {"Home language": "Spanish"})
    assert second.rater_labels == {"human_1": "incorrect", "human_2": "correct"}
    assert second.criterion_labels == {"rater_1": {"1": True, "2": False}, "rater_2": {"1": True, "2": True}}
    assert second.provenance == "Imported, labelled by Two markers"
    assert (list(third.rater_labels), list(third.criterion_labels)) == (["human_1"], ["rater_1"])
    assert [settled_label(second.criterion_labels, each) for each in (1, 2)] == [True, None]


def test_with_no_label_column_the_majority_is_the_label_and_a_tie_is_none(client, item):
    sheet = "explanation,Rater 1 score,Rater 2 score,Rater 3 score\nOne,1,1,0\nTwo,0,1,0\nThree,1,0,\n"
    page = preview(client, item, sheet, ["rater"])
    assert "the raters are tied: 1" in page.text

    page.confirm()
    assert [row["label"] for row in columns_of(item)] == ["correct", "incorrect", ""]


def test_the_raters_scale_is_asked_about(client, item):
    page = preview(client, item, "explanation,marker A,marker B\nOne,2,2\nTwo,1,1\n", ["rater"])
    assert "Row 2 has “2” in column B (“marker A”)" in page.text

    page.send(rater_meaning=["correct", "partial"]).confirm()
    assert [row["label"] for row in columns_of(item)] == ["correct", "partial"]


def test_any_column_can_be_picked_by_hand(client, item):
    sheet = "explanation,label,Says whole,Region,Sitting,Seat\nOne,partial,yes,North,May,4\n"
    roles = ["criterion_2", "group", "id", "id"]
    preview(client, item, sheet, [], picked=[2, 3, 4, 5], picked_as=roles).confirm()

    response = item.responses.get()
    assert response.criterion_labels == {"": {"2": True}}
    assert (response.groups, response.external_id) == ({"Region": "North"}, "May/4")


def test_columns_for_one_criterion_each_may_name_their_raters(client, item):
    sheet = "explanation,label,C1 first,C2 first,C1 second,C2 second\nOne,partial,met,not met,1,1\n"
    preview(client, item, sheet, ["criteria"]).confirm()
    assert item.responses.get().criterion_labels == {
        "first": {"1": True, "2": False},
        "second": {"1": True, "2": True},
    }


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            "1;0,",
            "1;0;1,",
            "Row 3 has labels for 3 criteria in column G (“criteria_rater_1”), but the item has 2",
        ),
        ("1;0,", "1,", "Row 3 has labels for 1 criterion"),
        ("1;0,", "1;maybe,", "Row 3 has “1;maybe” in column G"),
        ("0,NA", "0,unsure", "Row 4 has “unsure” in column F (“human_2”)"),
        ("a3,", "a1,", "Rows 2 and 4 both have the id “a1”"),
        ("a3,", "a" * 101 + ",", "Row 4 has the id"),
        ("English", "E" * 101, "Row 4 has"),
        ("English\n", "English\nTotal,,,,1,2,,,\n", "Row 5 (“Total”) looks like a row of totals"),
        ("human_2", "human_1", "have the same heading"),
    ],
)
def test_a_fault_is_named_and_nothing_is_stored(client, item, old, new, message):
    page = preview(client, item, SHEET.replace(old, new)).confirm()
    assert message in page.text
    assert not item.responses.exists()


def test_a_column_of_names_is_not_a_group(client, item):
    sheet = "explanation,label,Class\n" + "".join(f"Reason {row},correct,Pupil {row}\n" for row in range(101))
    assert "more than 100 groups" in preview(client, item, sheet, ["group-2"]).text


def test_labels_for_criteria_are_not_stored_against_criteria_that_were_not_previewed(client, item):
    page = preview(client, item)
    item.versions.create(number=2, criteria=item.versions.get().criteria[::-1], criterion_ids=[2, 1])

    assert "has changed since this preview" in page.confirm().text
    assert not item.responses.exists()


@pytest.mark.parametrize(
    ("heading", "value", "role"),
    [
        ("Response ID", "7", "id"),
        ("Student ID", "7", ""),
        ("second marker", "1", "rater"),
        ("Rater 1 comments", "Fine", ""),
        ("Criterion 3", "1", "criterion_3"),
        ("criteria_2", "1;0", "criteria"),
        ("rater_1", "1;0", "criteria"),
        ("criteria", "Says why", ""),
        ("Gender", "F", "group"),
        ("How many pupils are in the class?", "30", ""),
    ],
)
def test_what_a_heading_suggests(heading, value, role):
    assert suggested_role(heading, [value]) == role


@pytest.mark.parametrize(
    "cell", ["1;0;1", "1, 0, 1", "Y|N|Y", "101", "1 0 1", "[True, False, True]", "met;unmet;met"]
)
def test_ways_to_pack_labels(cell):
    assert unpack(cell) == (True, False, True)


BANK = "item_id,explanation,label\nQ1,One,correct\nQ2,Two,correct\nQ2,Three,incorrect\n"


@pytest.mark.parametrize(("rows_of", "count"), [("", 0), ("=Q2", 2), ("=Q9", 0), ("all", 3)])
def test_several_items_responses_are_never_taken_unasked(client, item, rows_of, count):
    page = ImportPage(client, item, BANK.encode())
    assert "responses to 2 items" in page.text and "Import 3" not in page.text

    page.confirm(rows_of=rows_of)
    assert item.responses.count() == count


def test_a_row_that_names_no_item_is_not_dropped_in_silence(client, item):
    page = ImportPage(client, item, (BANK + ",Four,correct\n").encode()).confirm(rows_of="=Q2")
    assert "Row 5 has nothing in column A" in page.text


@pytest.mark.parametrize(
    "sheet", [BANK.replace("Q2", "Q1"), "Item,explanation,label\n1,One,1\n2,Two,0\n3,Three,1\n"]
)
def test_one_items_sheet_asks_nothing(client, workspace, sheet):
    item = make_item(workspace)
    ImportPage(client, item, sheet.encode()).confirm()
    assert item.responses.count() == 3
