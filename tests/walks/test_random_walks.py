"""A creator does things at random through the real pages: twice, from stale forms, and half way."""

import os
import random
import re
import string
from collections import Counter
from itertools import count

import pytest
from bs4 import BeautifulSoup
from django.urls import get_resolver, reverse
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

from cdp.accounts.joining import create_workspace
from cdp.connections.models import Connection
from datasets.content import Content
from datasets.models import Origin
from datasets.responses import add_responses
from tests.factories import CRITERIA, WORDING, do_jobs, make_item, scores_by_keyword
from tests.provider import error, user_text
from tests.visits import patterns, takes_only_posts
from tests.walks.forms import Form, open_form, values_in
from tests.walks.truth import MARK, Truth

pytestmark = pytest.mark.slow

SEED = int(os.environ.get("CDP_WALK_SEED", 1))
SETTINGS = settings(
    max_examples=4,
    stateful_step_count=40,
    deadline=None,
    database=None,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)
# An edit chooses among a few wordings, so that it is often put back.
PROBLEMS = ["How many rides fit in 39 credits?", "How many rides fit in 38 credits?"]
SECOND_CRITERIA = [CRITERIA[1], "Says that it goes over.", ""]
MODELS = ["test-model", "other-model"]
STEPS = re.compile(r'<ol class="steps">.*?</ol>', re.DOTALL)
CHOICES = re.compile(r"<option.*?</option>")

TIMINGS = ["once", "once", "twice", "later"]
# How many calls the provider answers before its quota runs out; with 0, no worker gets to the job.
QUOTAS = [None, None, 25, 0]
ACTIONS = []


def action(weight=1):
    def register(method):
        ACTIONS.extend([method] * weight)
        return method

    return register


class Creator(RuleBasedStateMachine):
    def __init__(self, client, owner, model, provider, done):
        super().__init__()
        self.client, self.connection = client, model.connection
        self.dice = random.Random(SEED)
        self.stale_forms = []
        self.sheets = []
        self.bought = Counter()
        self.timing = "once"
        self.quota = None
        self.taken = []
        self.done = done
        provider.script = self.score

        Connection.objects.update(is_active=True)
        self.item = make_item(create_workspace(name="Walk", admin=owner))
        for sealed, labels in ((False, ["correct", "partial"]), (True, WORDING)):
            labelled = [(Content("7", self.write(label)), label) for label in labels for _ in range(32)]
            add_responses(self.item, labelled, origin=Origin.WRITTEN, by=None, sealed=sealed)
        self.first_responses = list(self.item.responses.order_by("pk")[:10])
        do_jobs()
        self.truth = Truth(self.item)

    def write(self, label):
        nonsense = ["".join(self.dice.choices(string.ascii_lowercase, k=6)) for _ in range(4)]
        return f"{WORDING[label]}, zq{' '.join(nonsense)}"

    def score(self, body):
        if "conversation" not in user_text(body):
            return scores_by_keyword(body)
        if self.quota is not None and next(self.calls) >= self.quota:
            return error(429, "insufficient_quota")
        self.bought[body["model"], str(body["messages"])] += 1
        return scores_by_keyword(body)

    def url(self, name, pk=None):
        return reverse(name, args=[pk or self.item.pk])

    def press(self, url, button, **typed):
        self.send(open_form(self.client, url, button, **typed))

    def send(self, form):
        if form is None:
            return
        self.stale_forms.append(form)
        for _ in range({"later": 0, "once": 1, "twice": 2}[self.timing]):
            assert form.send(self.client).status_code in (200, 204, 404, 409), form
            self.truth.look_again()
        self.work()

    def work(self):
        self.calls = count()
        do_jobs(*(["check"] if self.quota == 0 else []))
        self.truth.look_again()

    def any_scorer(self):
        return f"{self.connection.pk}:{self.dice.choice(MODELS)}"

    @initialize(steps=st.sampled_from([3, 2, 1]))
    def begin_part_of_the_way(self, steps):
        on_the_way = {"runs": "Run the scorer", "sealed_set": "Run the confirmation", "approval": "Approve"}
        for page in list(on_the_way)[:steps]:
            self.press(self.url(page), on_the_way[page])
        assert self.truth.is_approved == (steps == 3) and self.truth.is_confirmed == (steps >= 2)

    # One rule, because with many Hypothesis leaves most of them out of so few walks.
    @rule(throw=st.integers())
    def act(self, throw):
        self.dice.seed(f"{SEED} {throw} {len(self.taken)}")
        self.timing = self.dice.choice(TIMINGS)
        self.quota = self.dice.choice(QUOTAS)
        chosen = self.dice.choice(ACTIONS)
        self.taken.append(f"{chosen.__name__} ({self.timing}, quota {self.quota})")

        forms_before = len(self.stale_forms)
        chosen(self)
        if len(self.stale_forms) > forms_before and self.timing != "later":
            self.done.add(chosen)
            self.check()

    def teardown(self):
        # Shown only if the test fails.
        print("The walk:", *self.taken, sep="\n  ")

    @action()
    def edit_the_problem(self):
        self.press(self.url("edit_item"), "Save", problem=self.dice.choice(PROBLEMS))

    @action()
    def edit_a_criterion(self):
        page = self.dice.choice(["latest_run", "criteria"])
        self.press(self.url(page), "Save", criterion_2=self.dice.choice(SECOND_CRITERIA))

    @action()
    def relabel(self):
        row = f"li.response:nth-of-type({self.dice.randint(1, 2)})"
        self.press(self.url("responses"), self.dice.choice(["Correct", "Partial"]), within=row)

    @action()
    def remove(self):
        self.press(self.url("responses"), "Remove", within="li.response")

    @action()
    def import_a_sheet(self):
        url = self.url("preview_import") + self.dice.choice(["", "", "?sealed"])
        label = self.dice.choice(["correct", "correct", "incorrect"])
        rows = [f"7\t{self.write('correct')}\t{label}" for _ in range(12)]
        pasted = {"pasted": "\n".join(["initial_answer\texplanation\tlabel", *rows])}
        self.sheets.append((url, pasted))
        self.preview_and_import(url, pasted)

    @action()
    def choose_a_sheet_again(self):
        if self.sheets:
            self.remove()
            self.preview_and_import(*self.sheets[-1])

    def preview_and_import(self, url, pasted):
        preview = BeautifulSoup(Form(url, url, pasted, True).send(self.client).text, "html.parser")
        confirm = url.replace("/preview/", "/confirm/")
        self.send(Form(url, confirm, values_in(preview) | pasted, True))

    @action(weight=3)
    def run(self):
        self.press(self.url("runs"), "Run the scorer", scorer=self.any_scorer())

    @action()
    def try_another_scorer(self):
        self.press(self.url("other_models"), "Try it", scorer=self.any_scorer())

    @action(weight=2)
    def stop_half_way(self):
        self.quota = self.dice.choice([0, 25])
        self.press(self.url("latest_run"), "Save and rerun", guidance=f"Note {self.dice.random()}")
        self.press_on_a_job(self.dice.choice(["cancel_job", "pause_job", "dismiss_job"]))

    @action()
    def overtake_a_stopped_run(self):
        self.stop_half_way()
        self.quota = None
        self.remove()
        self.press(self.url("latest_run"), "Save and rerun")
        self.resume()

    @action(weight=2)
    def resume(self):
        self.press_on_a_job("resume_job")

    def press_on_a_job(self, name):
        if runs := [run for run in self.truth.runs if not run.is_done]:
            self.send(Form(self.url("runs"), self.url(name, self.dice.choice(runs).job_id), {}, True))

    @action()
    def seal(self):
        self.press(self.url("sealed_set"), "Seal", correct=1)

    @action(weight=2)
    def confirm(self):
        self.press(self.url("sealed_set"), "Run the confirmation")

    @action()
    def approve(self):
        self.press(self.url("approval"), "Approve", reason="For a pilot")

    @action()
    def archive_and_restore(self):
        self.press(self.url("item"), "Archive")
        self.send_a_stale_form()
        self.check()
        self.timing = "once"
        self.press(self.url("item"), "Restore")

    @action()
    def tag_or_untag(self):
        self.press(self.url("item"), self.dice.choice(["Add tag", "Pilot"]), tag="Pilot")

    @action()
    def comment(self):
        self.press(self.url("item"), "Post the comment", text="Is the second criterion too vague?")

    @action()
    def switch_the_connection_off_and_on(self):
        url = self.url("edit_connection", self.connection.pk)
        open_form(self.client, url, "Save", is_active="", let_stop="on").send(self.client)
        self.work()
        assert not self.truth.is_connected

        self.send_a_stale_form()
        self.check()
        open_form(self.client, url, "Save", is_active="on").send(self.client)
        self.work()

    @action()
    def erase(self):
        self.press(self.url("erase_response", self.dice.choice(self.first_responses).pk), "Erase for good")

    @action(weight=2)
    def send_a_stale_form(self):
        # An item that was archived again would refuse nearly everything for the rest of the walk.
        self.send(
            self.dice.choice([form for form in self.stale_forms if form.action != self.url("archive_item")])
        )

    def check(self):
        assert max(self.bought.values(), default=1) == 1, "A verdict was bought twice"
        for name, url in self.pages():
            page = self.client.get(url, follow=True)
            assert page.status_code == 200, url
            assert not self.truth.hidden & set(MARK.findall(page.text)), f"{url} shows hidden text"
            if "<main" in page.text:
                self.check_claims(name, url, page.text)
        # Opening Health starts a check, which would hold up a confirmation.
        do_jobs("check")

    def check_claims(self, name, url, page):
        truth = self.truth
        steps = "".join(STEPS.findall(page))
        content = CHOICES.sub("", STEPS.sub("", page))
        ready_here = {
            "sealed_set": truth.is_confirmed,
            "report": truth.is_ready or truth.is_confirmed,
        }.get(name, truth.is_ready)
        claims = [
            (steps + content, r"This version is confirmed|>\s*Confirmed[.< ]", truth.is_confirmed),
            (steps + content, r">Approved(, unconfirmed)?<", truth.is_approved),
            (steps, r">Ready<", truth.is_ready),
            (content, r"Target met|>\s*Ready[:<]|\. Ready:", ready_here),
        ]
        for text, words, is_true in claims:
            claimed = re.search(words, text)
            assert is_true or not claimed, f"{url} says {claimed[0]!r}"

    def pages(self):
        ids = {
            "item_id": [self.item.pk],
            "run_id": [run.pk for run in self.truth.runs[:2] if run.purpose != "sealed"],
            "approval_id": [approval.pk for approval in self.truth.approvals[:2]],
        }
        for pattern in patterns(get_resolver()):
            arguments = list(pattern.pattern.converters)
            if len(arguments) == 1 and pattern.name != "figure" and not takes_only_posts(pattern):
                for pk in ids.get(arguments[0], []):
                    yield pattern.name, self.url(pattern.name, pk)
        yield "workspace", self.url("workspace", self.item.workspace_id)


@pytest.mark.django_db(transaction=True)
def test_every_page_stays_true_whatever_a_creator_does(client, owner, model, provider):
    done = set()

    @seed(SEED)
    def creator():
        return Creator(client, owner, model, provider, done)

    run_state_machine_as_test(creator, settings=SETTINGS)
    # A button may happen never to be on offer, but if several are not, the walks have lost their way.
    assert len(set(ACTIONS) - done) <= 2
