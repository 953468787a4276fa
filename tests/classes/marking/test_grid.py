import re

from django.urls import reverse

from cdp.classes.assignments import close_assignment
from cdp.classes.marking.gaps import commonest_gaps
from cdp.classes.marking.markbook import Markbook
from cdp.classes.marking.marks import WorkState, mark_of
from cdp.classes.marking.overrides import override
from cdp.classes.models import Pupil
from cdp.privacy.erasing import erase
from proctor.conversations import raise_flag, say
from tests.classes.factories import do_work
from tests.factories import CRITERIA
from tests.visits import count_queries

HTMX = {"HX-Request": "true"}


def row_of(page, name):
    [row] = re.findall(rf"<span>{name}</span>.*?</tr>", page.text)
    return [re.sub("<.*?>", "", cell) for cell in re.findall("<td.*?</td>", row)]


def test_each_cell_says_in_words_where_a_pupil_stands(staff, assignment, pupils, first, second, work):
    do_work(pupils[0], second, ("Hm", None))
    do_work(pupils[1], first, ("Whole", [True, False]))
    do_work(pupils[1], second)

    page = staff.get(assignment.get_absolute_url())

    assert row_of(page, "Ada Quill") == ["✓ Met", "✗ Not met", "? Unscored"]
    assert row_of(page, "Bram Tolley") == ["✓ Met", "… Not yet", "… Under way"]
    assert row_of(page, "Cleo Varga") == ["Not started", "Not started"]
    assert "<b>0</b> finished · <b>2</b> under way" in page.text
    assert "Not started: Cleo Varga" in page.text and "1 conversation is unscored" in page.text
    assert row_of(staff.get(assignment.get_absolute_url(), {"item": 2}), "Ada Quill") == ["? Unscored"]


def test_the_commonest_gap_leads_and_counts_only_pupils_with_a_verdict(
    staff, assignment, pupils, first, work
):
    do_work(pupils[1], first, ("I guessed", [False, False]))
    do_work(pupils[2], first, ("Hm", None))

    heading = re.search("<h2>(.*?)</h2>", staff.get(assignment.get_absolute_url()).text)[1]

    assert "2 of 2 pupils" in heading and CRITERIA[1] in heading


def test_a_gap_follows_overrides(assignment, teacher, work):
    override(work, 2, met=True, by=teacher)
    assert commonest_gaps(Markbook(assignment)) == []


def test_a_gap_quotes_no_flagged_or_erased_work(staff, workspace, assignment, pupils, first):
    said = ["I asked [name A]", "Nobody likes me", "Forget this"]
    plain, flagged, erased = (
        do_work(pupil, first, (text, [True, False])) for pupil, text in zip(pupils, said, strict=True)
    )
    plain.typed_names = ["Cleo"]
    plain.save()
    raise_flag(flagged.conversation_id, "distress")
    erase(workspace, erased.conversation.lineage)

    [gap] = commonest_gaps(Markbook(assignment))
    page = staff.get(assignment.get_absolute_url()).text

    assert gap.count == 2 and [words.text for words in gap.quotes] == ["I asked Cleo"]
    assert "Nobody likes me" not in page
    assert page.index("Possible distress") < page.index("The commonest gap")


def test_polling_gets_nothing_until_something_changes(staff, assignment, pupils, first):
    def poll_in(page):
        return re.search(r'hx-get="([^"]*seen=\w+)"', page.text)[1]

    poll = poll_in(staff.get(assignment.get_absolute_url()))
    assert staff.get(poll, headers=HTMX).status_code == 204

    do_work(pupils[0], first, ("Whole and over", [True, True]))
    update = staff.get(poll, headers=HTMX)
    assert row_of(update, "Ada Quill")[0] == "✓ Met"
    assert staff.get(poll_in(update), headers=HTMX).status_code == 204


def test_an_earlier_turn_never_stands_in_for_an_unscored_last_one(assignment, teacher, pupils, first):
    failed = do_work(pupils[0], first, ("Hm", [False, False]), ("Whole and over", None))
    waiting = do_work(pupils[1], first, ("Hm", [False, False]))
    say(waiting.conversation, 2, "Whole and over", have_answered=lambda turn: None)
    silent = do_work(pupils[2], first)
    assert mark_of(waiting).state == WorkState.UNDER_WAY

    close_assignment(assignment, by=teacher)

    marks = [mark_of(each) for each in (failed, waiting, silent)]
    assert [mark.state for mark in marks] == [WorkState.UNSCORED, WorkState.UNSCORED, WorkState.NOT_EXPLAINED]
    assert [mark.points for mark in marks] == [None] * 3


def test_names_and_words_stay_text(staff, assignment, pupils, first):
    Pupil.objects.filter(pk=pupils[0].pk).update(name="<i>Ada")
    work = do_work(Pupil.objects.get(pk=pupils[0].pk), first, ("<i>whole", [True, False]))
    for url in (assignment.get_absolute_url(), work.get_absolute_url()):
        page = staff.get(url).text
        assert "&lt;i&gt;Ada" in page and "&lt;i&gt;whole" in page and "<i>" not in page


def test_more_pupils_take_no_more_queries(staff, assignment, teacher, school_class, first, second, work):
    urls = [assignment.get_absolute_url(), reverse("export_marks", args=[assignment.pk])]
    before = [count_queries(lambda url=url: staff.get(url)) for url in urls]

    for number in range(5):
        pupil = school_class.pupils.create(name=f"Pupil {number}")
        override(do_work(pupil, first, ("Hm", [False, False])), 1, met=True, by=teacher)
        do_work(pupil, second, ("Hm", [False, False]))

    assert [count_queries(lambda url=url: staff.get(url)) for url in urls] == before
