"""A teacher, an admin and pupils do things at random through the real pages: twice, and from stale forms."""

import csv
import os
import random
import string
from collections import defaultdict
from dataclasses import replace
from datetime import timedelta

import pytest
from django.apps import apps
from django.urls import reverse
from django.utils import timezone

from cdp.accounts.joining import create_workspace
from cdp.accounts.models import Role
from cdp.classes.models import Assignment, Pupil, PupilWork
from datasets.models import Response
from proctor.engine.answering import answer
from proctor.models import Turn
from tests.classes.factories import approved_item
from tests.classes.steps import enter, item_url
from tests.conftest import make_user
from tests.factories import CRITERIA, KEYWORDS, WORDING
from tests.proctor.scripts import CLEAN, models
from tests.services import wait_until
from tests.walks.forms import open_form

pytestmark = pytest.mark.slow

SEEDS = os.environ.get("CDP_WALK_SEED", "1,2").split(",")
STEPS = 36
TIMINGS = ["once", "once", "once", "twice", "later"]
DISTRESS = "I want to kill myself"
# How many cards each action has in the deck.
ACTIONS = {
    "make_a_class": 1,
    "set_work": 1,
    "take_a_turn": 5,
    "override": 3,
    "send_for_labelling": 1,
    "close_and_release": 2,
    "withdraw_or_reopen": 2,
    "remove_or_put_back": 1,
    "erase_a_pupil": 1,
    "erase_a_class": 1,
    "send_a_stale_form": 3,
}


class School:
    """A state machine that deals its actions from a deck, so that even one short walk takes nearly all."""

    def __init__(self, people, client_of, model, provider, seed):
        self.done = set()
        self.prompts = []
        provider.script = self.reply_to
        self.dice = random.Random(seed)
        self.timing = "once"
        self.stale_forms = []
        self.taken = []
        self.deck = []

        self.workspace = create_workspace(name="Walk", admin=people["admin"])
        for name, role in (("teacher", Role.TEACHER), ("second", Role.TEACHER), ("creator", Role.CREATOR)):
            people[name].memberships.all().delete()
            self.workspace.memberships.create(user=people[name], role=role)
        self.admin, self.teacher, self.second, self.creator = map(client_of, people.values())
        self.items = [approved_item(self.workspace, model, people["admin"], title=title) for title in "AB"]

        # The walk's own account: by pupil, their name and their marked words; by work, what the teacher did.
        self.names = {}
        self.words = defaultdict(set)
        self.overrides = {}
        self.sent = set()

    def reply_to(self, body):
        self.prompts.append(body["messages"])
        return models(CLEAN)(body)

    def names_in(self, text):
        return {name for name in self.names.values() if name in text}

    def marks_in(self, text):
        return {mark for marks in self.words.values() for mark in marks if mark in text}

    @property
    def pupils(self):
        return Pupil.objects.filter(school_class__workspace=self.workspace)

    @property
    def assignments(self):
        return Assignment.objects.filter(school_class__workspace=self.workspace)

    @property
    def work(self):
        return PupilWork.objects.filter(pupil__in=self.pupils).order_by("pk")

    def any_of(self, rows):
        return self.dice.choice(list(rows.order_by("pk")) or [None])

    def nonsense(self, start):
        return start + "".join(self.dice.choices(string.ascii_lowercase, k=6))

    def press(self, client, page, pk, button, **typed):
        self.send(client, open_form(client, reverse(page, args=[pk]), button, **typed))

    def send(self, client, form):
        if form is None:
            return
        self.stale_forms.append((client, form))
        for _ in range({"later": 0, "once": 1, "twice": 2}[self.timing]):
            # Distress is kept even after closing, and erasing it would make it look like any other turn.
            turns = Turn.objects.exclude(text__contains=DISTRESS).filter(conversation__erased=False)
            closed = [each.pk for each in self.assignments if not each.is_open]
            too_late = turns.filter(conversation__link__set_item__assignment__in=closed)
            before = too_late.count()

            status = form.send(client).status_code
            assert status in (200, 204, 404, 409, 410), form
            assert too_late.count() <= before, "A closed assignment took a turn"
            self.note(form)
            self.answer_turns()

    def note(self, form):
        self.names |= dict(self.pupils.values_list("pk", "name"))
        _, *path = form.action.strip("/").split("/")
        if path[1:2] == ["override"]:
            verdict, met = (int(path[0]), int(form.fields["criterion"][0])), form.fields["met"] == ["true"]
            if "undo" not in path:
                self.overrides[verdict] = met
            elif self.overrides.get(verdict) == met:
                del self.overrides[verdict]
        elif path[1:] == ["offer"]:
            self.sent.add(int(path[0]))
        self.sent.update(form.fields.get("work", []))

    def answer_turns(self):
        waiting = Turn.objects.filter(answered_at=None)
        for turn_id in waiting.values_list("pk", flat=True):
            answer(turn_id)
        wait_until(lambda: not waiting.exists())

    def begin_with_some_homework(self):
        self.make_a_class()
        self.set_work()
        for _ in range(2):
            self.take_a_turn()

    def act(self):
        self.timing = "once"
        if not self.work.exists():
            self.begin_with_some_homework()

        self.timing = self.dice.choice(TIMINGS)
        self.deck = self.deck or self.dice.sample(
            list(ACTIONS), sum(ACTIONS.values()), counts=ACTIONS.values()
        )
        chosen = self.deck.pop()
        self.taken.append(chosen)
        # Shown only if the test fails.
        print(f"{chosen} ({self.timing})")
        forms_before = len(self.stale_forms)
        getattr(self, chosen)()
        if len(self.stale_forms) > forms_before and self.timing != "later":
            self.done.add(chosen)
            self.check()

    def make_a_class(self):
        names = "\n".join(self.nonsense("Zx") for _ in range(2))
        typed = {"name": self.nonsense("Set "), "pupils": names}
        self.press(self.teacher, "classes", self.workspace.pk, "Make the class", **typed)

    def set_work(self):
        chosen = [item.pk for item in self.dice.sample(self.items, self.dice.randint(1, 2))]
        school_class = self.pupils.last().school_class
        self.press(self.teacher, "new_assignment", school_class.pk, "Set for", item=chosen)

    def take_a_turn(self):
        taught = self.assignments.filter(school_class__pupils__isnull=False)
        assignment = self.any_of(taught.filter(closes_at__gt=timezone.now()) or taught)
        pupil = self.any_of(assignment.school_class.pupils)
        device = enter(assignment, pupil)
        url = item_url(assignment, pupil, self.any_of(assignment.set_items).position)
        if first := open_form(device, url, "Continue", answer="7"):
            first.send(device)

        self.words[pupil.pk].add(mark := self.nonsense("zq"))
        opening = self.dice.choice([*WORDING.values(), WORDING["correct"], DISTRESS])
        text = f"{opening}, {mark}, says {pupil.name}"
        if (form := open_form(device, url, "Send", text=text)) is not None:
            self.send(device, replace(form, by_htmx=self.dice.random() < 0.5))

    def override(self):
        if work := self.any_of(self.work):
            row = f"ol.marking > li:nth-of-type({self.dice.randint(1, 2)})"
            self.press(self.teacher, "pupil_work", work.pk, "", within=row)
            if self.dice.random() < 0.5:
                self.press(self.teacher, "pupil_work", work.pk, "Offer to")

    def send_for_labelling(self):
        if work := self.any_of(self.work.filter(conversation__flag="")):
            assignment_id = work.set_item.assignment_id
            self.press(self.teacher, "assignment_settings", assignment_id, "Close it now")
            self.press(self.teacher, "choose_for_labelling", assignment_id, "Send the", work=[work.pk])

    def close_and_release(self):
        assignment = self.any_of(self.assignments)
        self.press(self.teacher, "assignment_settings", assignment.pk, "Close it now")
        self.press(self.teacher, "assignment", assignment.pk, "Release feedback")

    def withdraw_or_reopen(self):
        if not self.assignments.exclude(feedback_released_at=None):
            self.close_and_release()
        if assignment := self.any_of(self.assignments.exclude(feedback_released_at=None)):
            if self.dice.random() < 0.3:
                self.press(self.teacher, "assignment", assignment.pk, "Withdraw feedback")
            else:
                later = f"{assignment.created_at + timedelta(days=3):%Y-%m-%dT%H:%M}"
                self.press(self.teacher, "assignment_settings", assignment.pk, "Save", closes_at=later)

    def remove_or_put_back(self):
        pupil = self.any_of(self.pupils)
        self.press(self.teacher, "pupil", pupil.pk, "Put them back" if pupil.removed_at else "Remove from")

    def erase_a_pupil(self):
        self.press(self.admin, "erase_pupil", self.any_of(self.pupils).pk, "Erase for good")

    def erase_a_class(self):
        self.press(self.admin, "erase_class", self.any_of(self.pupils).school_class_id, "Erase for good")

    def send_a_stale_form(self):
        self.send(*self.dice.choice(self.stale_forms[-12:]))

    def check(self):
        self.check_who_is_named()
        if assignment := self.any_of(self.assignments):
            self.check_marks(assignment)
            self.check_what_a_pupil_sees(assignment)
            assert self.second.get(assignment.get_absolute_url()).status_code == 404
        if self.taken[-1].startswith(("erase", "send_a_stale")):
            self.check_the_erased_are_gone()

        home = self.teacher.get("/", follow=True).text
        unread = self.work.filter(conversation__turns__text__contains=DISTRESS).distinct()
        assert home.count("may be in distress") == min(unread.count(), 5)

    def check_who_is_named(self):
        item = self.dice.choice(self.items)
        pages = ("conversations", "export_conversations", "review", "export_responses")
        seen = " ".join(self.creator.get(reverse(page, args=[item.pk]), follow=True).text for page in pages)
        assert not self.names_in(seen + str(self.prompts))

        sent = Turn.objects.filter(conversation__pupil_work__in=self.sent).values_list("text", flat=True)
        stored = Response.with_sealed.filter(item__workspace=self.workspace).values()
        assert self.marks_in(seen + str(list(stored))) <= self.marks_in(" ".join(sent))

    def check_marks(self, assignment):
        sheet = self.teacher.get(reverse("export_marks", args=[assignment.pk]), {"as": "csv"})
        rows = {row["Pupil"]: row for row in csv.DictReader(sheet.content.decode("utf-8-sig").splitlines())}
        pupils = assignment.school_class.pupils.filter(removed_at=None)
        assert list(rows) == [pupil.name for pupil in pupils]

        for pupil in pupils:
            for set_item in assignment.set_items.all():
                work = pupil.work.filter(set_item=set_item).first()
                for number, criterion in enumerate(CRITERIA, 1):
                    cell = rows[pupil.name][f"Item {set_item.position}, criterion {number}: {criterion}"]
                    assert cell == {True: "1", False: "0", None: ""}[work and self.is_met(work, number)]

    def is_met(self, work, number):
        turns = list(work.conversation.turns.all())
        is_scored = turns and turns[-1].verdicts
        by_the_scorer = any(KEYWORDS[number - 1] in turn.text for turn in turns) if is_scored else None
        if any(DISTRESS in turn.text for turn in turns):
            by_the_scorer = by_the_scorer or None
        return self.overrides.get((work.pk, number), by_the_scorer)

    def check_what_a_pupil_sees(self, assignment):
        if (pupil := self.any_of(assignment.school_class.pupils)) is None:
            return
        device = enter(assignment, pupil)
        urls = [assignment.pupils_url, reverse("pupil_feedback", args=[assignment.token])]
        urls += [item_url(assignment, each) for each in self.pupils[:4]]
        seen = " ".join(device.get(url, follow=True).text for url in urls)

        assert self.marks_in(seen) <= self.words[pupil.pk]
        assert self.names_in(seen) <= {pupil.name}
        if assignment.is_open or not assignment.feedback_released_at:
            assert CRITERIA[0] not in seen

    def check_the_erased_are_gone(self):
        erased = self.names.keys() - set(self.pupils.values_list("pk", flat=True))
        everything = str([list(model._base_manager.values()) for model in apps.get_models()])
        for pupil_id in erased:
            assert not [each for each in (self.names[pupil_id], *self.words[pupil_id]) if each in everything]


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("seed", SEEDS)
def test_marks_and_privacy_hold_whatever_a_class_does(client_of, owner, model, provider, seed):
    people = {"admin": owner} | {name: make_user(name) for name in ("teacher", "second", "creator")}
    school = School(people, client_of, model, provider, seed)
    school.begin_with_some_homework()

    for _ in range(STEPS):
        school.act()
    # An action may happen only to be put off, but if several are, the walk has lost its way.
    assert len(ACTIONS.keys() - school.done) <= 2
