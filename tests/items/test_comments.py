import pytest
from django.urls import reverse

from cdp.privacy.erasing import erase
from datasets.models import Response
from items.comments import add_comment
from items.models import MAX_COMMENT_CHARACTERS
from tests.factories import add, make_item
from tests.walks.forms import open_form


def post(client, item, text):
    form = open_form(client, item.get_absolute_url(), "Post the comment", text=text)
    return form, form.send(client).text


def remove(client, comment):
    return client.post(reverse("remove_comment", args=[comment.pk]), follow=True)


def test_a_comment_sent_twice_is_posted_once_and_stays_text(client, item):
    form, _ = post(client, item, "<b>Too vague?</b>")
    assert form.send(client).text.count("&lt;b&gt;Too vague?") == 1


def test_a_removed_comment_is_gone_and_its_form_does_not_bring_it_back(client, item):
    form, _ = post(client, item, "Too vague?")
    assert "The comment is removed." in remove(client, item.comments.get()).text
    assert "already removed" in remove(client, item.comments.get()).text

    assert "Too vague?" not in form.send(client).text
    assert item.comments.get().text == ""


def test_a_comment_that_is_too_long_is_handed_back(client, item):
    typed = "x" * (MAX_COMMENT_CHARACTERS + 1)
    _, page = post(client, item, typed)
    assert typed in page and "a comment can have 4,000" in page
    assert not item.comments.exists()


def test_a_creator_removes_their_own_and_an_admin_any(client, client_of, owner, colleague, item):
    admins = add_comment(item, "One", key="1", by=owner)
    first, second = (add_comment(item, key, key=key, by=colleague) for key in ("Two", "Three"))

    assert remove(client_of(colleague), admins).status_code == 403
    remove(client_of(colleague), first)
    remove(client, second)
    assert [comment.text for comment in item.comments.exclude(text="")] == ["One"]


def test_older_comments_are_on_the_next_page(client, owner, item):
    for number in range(21):
        add_comment(item, f"Remark {number}.", key=str(number), by=owner)
    assert "Remark 0." not in client.get(item.get_absolute_url()).text
    assert "Remark 0." in client.get(item.get_absolute_url(), {"page": 2}).text


@pytest.mark.parametrize("sealed", [False, True])
@pytest.mark.parametrize(
    ("said", "written", "left"),
    [
        (
            "My aunt Rosa said you cannot buy half a ride, so seven.",
            "Is “my aunt rosa said, you cannot buy half a ride” enough?",
            "Is “[erased]” enough?",
        ),
        ("Rosa told me", "One wrote: Rosa told me. Partial?", "One wrote: [erased]. Partial?"),
        ("It says that rides come in whole numbers", "Keep “Says that rides come in whole numbers”.", None),
        ("You cannot buy half a ride", "You cannot buy that argument.", None),
    ],
)
def test_erasing_a_student_blanks_their_words_in_comments(
    said, written, left, sealed, owner, workspace, item
):
    response = add(item, said, "correct")
    Response.objects.update(sealed=sealed)
    comment = add_comment(make_item(workspace), written, key="1", by=owner)

    erase(workspace, response.lineage)
    comment.refresh_from_db()
    assert comment.text == (left or written)
