import pytest
from django.urls import reverse

from criteria.diffs import changes
from tests.factories import CRITERIA


def save(client, item, *criteria, edition=1, **more):
    fields = {f"criterion_{number}": text for number, text in enumerate(criteria, 1)}
    return client.post(
        reverse("criteria", args=[item.pk]), {"edition": edition, **fields, **more}, follow=True
    )


def wordings(item):
    return [version.criteria for version in item.versions.order_by("number")]


def test_an_edit_adds_a_version_and_a_restore_adds_another(client, item, owner):
    save(client, item, "", "Line one\r\nline two", note="Shorter")
    client.post(reverse("restore_version", args=[item.pk, 1]))
    assert wordings(item) == [CRITERIA, ["Line one\nline two"], CRITERIA]
    assert item.versions.values_list("author", "note").get(number=2) == (owner.pk, "Shorter")


def test_unchanged_empty_or_overlong_criteria_add_no_version(client, item):
    assert "Nothing changed" in save(client, item, *CRITERIA).text
    assert "at least one" in save(client, item, " ").text
    assert "at most 4000" in save(client, item, "x" * 4001).text
    assert wordings(item) == [CRITERIA]


def test_a_stale_form_shows_both_wordings_and_saves_neither_over_the_other(client, item):
    save(client, item, "Theirs came first")
    page = save(client, item, "Mine came second").text
    assert "Theirs came first" in page and "Mine came second" in page
    assert wordings(item)[-1] == ["Theirs came first"]


def test_the_version_page_marks_changed_words(client, item):
    save(client, item, CRITERIA[0].replace("Says", "Explains"), CRITERIA[1])
    assert "<del>Says </del><ins>Explains </ins>" in client.get(reverse("version", args=[item.pk, 2])).text


def test_removing_one_criterion_while_editing_the_next_shows_which_went(client, item):
    kept, gone, edited = (
        "Names the entry fee",
        "Says why 8 is too many",
        "Says that rides come in whole numbers",
    )
    save(client, item, kept, gone, edited)
    save(client, item, kept, edited.replace("whole", "counting"), edition=2)
    page = client.get(reverse("version", args=[item.pk, 3])).text
    assert f"<del>{gone}</del>" in page
    assert "<del>whole </del><ins>counting </ins>" in page


@pytest.mark.parametrize(
    ("new", "headings"),
    [
        (["Rounds down", "Names the fee"], ["Criterion 1 (was 2)", "Criterion 2 (was 1)"]),
        (["Draws a graph", "Names the fee", "Rounds down"], ["Criterion 1", "Criterion 2", "Criterion 3"]),
        (["Names the fee", "Something else entirely"], ["Criterion 1", "Criterion 2"]),
    ],
)
def test_a_moved_criterion_is_marked_and_a_rewritten_one_keeps_its_place(new, headings):
    assert [row.heading for row in changes(["Names the fee", "Rounds down"], new, "", "")] == headings


def test_removing_a_criterion_leaves_the_others_unmarked():
    rows = changes(["one", "two", "three"], ["two", "three"], "", "")
    assert [(heading, pieces[0].kind) for heading, pieces in rows] == [
        ("Removed", "removed"),
        ("Criterion 1", "same"),
        ("Criterion 2", "same"),
    ]


def restore(client, item, number, edition):
    return client.post(reverse("restore_version", args=[item.pk, number]), {"edition": edition}, follow=True)


def test_restoring_twice_adds_one_version_and_says_so(client, item):
    save(client, item, "Second")
    assert "Version 3 has the wording of version 1" in restore(client, item, 1, edition=2).text
    assert "already has this wording" in restore(client, item, 1, edition=2).text
    assert wordings(item) == [CRITERIA, ["Second"], CRITERIA]


def test_restoring_from_a_stale_page_does_not_replace_an_unseen_version(client, item):
    save(client, item, "Second")
    save(client, item, "A colleague's", edition=2)
    assert "Version 3 was saved meanwhile" in restore(client, item, 1, edition=2).text
    assert wordings(item)[-1] == ["A colleague's"]


def test_an_archived_items_criteria_are_not_changed_and_the_text_is_kept(client, item):
    client.post(reverse("archive_item", args=[item.pk]))
    page = save(client, item, "Typed too late").text
    assert "This item is archived" in page and "Typed too late" in page
    assert wordings(item) == [CRITERIA]


def test_versions_are_paged_and_only_the_newest_is_current(client, item):
    for number in range(2, 23):
        item.versions.create(number=number, criteria=[f"Wording {number}"])
    first, second = (client.get(reverse("criteria", args=[item.pk]), {"page": page}) for page in (1, 2))
    assert [version.number for version in second.context["versions"]] == [2, 1]
    assert (first.text.count(">Current<"), second.text.count(">Current<")) == (1, 0)
