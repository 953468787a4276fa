"""A creator does things at random through the real pages: twice, from stale forms, and half way."""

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

from benchmarks.visits import patterns, takes_only_posts
from cdp.accounts.joining import create_workspace
from cdp.jobs.models import Connection
from datasets.content import Content
from datasets.models import Origin
from datasets.responses import add_responses
from tests.factories import CRITERIA, WORDING, do_jobs, make_item, scores_by_keyword
from tests.provider import error, user_text
from tests.walks.forms import Form, open_form, values_in
from tests.walks.truth import MARK, Truth

SETTINGS = settings(
    max_examples=8,
    stateful_step_count=16,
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

timings = st.sampled_from(["once", "twice", "once", "later"])
# How many calls the provider answers before its quota runs out; with 0, no worker gets to the job.
quotas = st.sampled_from([None, 25, None, 0])
places = st.integers(0, 9)


class Creator(RuleBasedStateMachine):
    def __init__(self, client, owner, model, provider):
        super().__init__()
        self.client, self.connection = client, model.connection
        self.dice = random.Random(0)
        self.stale_forms = []
        self.bought = Counter()
        self.quota = None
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

    def press(self, url, button, timing="once", quota=None, **typed):
        self.send(open_form(self.client, url, button, **typed), timing, quota)

    def send(self, form, timing="once", quota=None):
        if form is None:
            return
        self.stale_forms.append(form)
        if timing == "later":
            return
        for _ in range(2 if timing == "twice" else 1):
            assert form.send(self.client).status_code in (200, 204, 404, 409), form
            self.truth.look_again()
        self.work(quota)
        self.check()

    def work(self, quota):
        self.quota, self.calls = quota, count()
        do_jobs(*(["check"] if quota == 0 else []))
        self.truth.look_again()

    @initialize(steps=st.sampled_from([3, 2, 1, 0]))
    def begin_part_of_the_way(self, steps):
        on_the_way = [("runs", "Run the scorer"), ("sealed_set", "Run the confirmation"), ("approval", "Approve")]
        for page, button in on_the_way[:steps]:
            self.press(self.url(page), button)
        assert self.truth.is_approved == (steps == 3) and self.truth.is_confirmed == (steps >= 2)

    @rule(problem=st.sampled_from(PROBLEMS), timing=timings)
    def edit_the_problem(self, problem, timing):
        self.press(self.url("edit_item"), "Save", timing, problem=problem)

    @rule(text=st.sampled_from(SECOND_CRITERIA), rerun=st.booleans(), timing=timings, quota=quotas)
    def edit_a_criterion(self, text, rerun, timing, quota):
        self.press(self.url("latest_run" if rerun else "criteria"), "Save", timing, quota, criterion_2=text)

    @rule(place=places, button=st.sampled_from(["Incorrect", "Correct", "Remove"]), timing=timings)
    def relabel_or_remove(self, place, button, timing):
        self.press(self.url("responses"), button, timing, within=f"li.response:nth-of-type({place + 1})")

    @rule(is_sealed=st.booleans(), is_mislabelled=st.booleans(), timing=timings)
    def import_a_sheet(self, is_sealed, is_mislabelled, timing):
        url = self.url("import_sheet") + ("?sealed" if is_sealed else "")
        label = "incorrect" if is_mislabelled else "correct"
        rows = [f"7\t{self.write('correct')}\t{label}" for _ in range(12)]
        pasted = {"pasted": "\n".join(["initial_answer\texplanation\tlabel", *rows])}
        preview = BeautifulSoup(Form(url, url, pasted, True).send(self.client).text, "html.parser")
        self.send(Form(url, url, values_in(preview) | pasted | {"confirm": "1"}, True), timing)

    @rule(model=st.sampled_from(MODELS), timing=timings, quota=quotas)
    def run(self, model, timing, quota):
        self.press(self.url("runs"), "Run the scorer", timing, quota, scorer=f"{self.connection.pk}:{model}")

    @rule(model=st.sampled_from(MODELS), timing=timings, quota=quotas)
    def try_another_scorer(self, model, timing, quota):
        self.press(self.url("other_models"), "Try it", timing, quota, scorer=f"{self.connection.pk}:{model}")

    @rule(verb=st.sampled_from(["resume", "cancel", "pause", "dismiss"]), place=places, timing=timings)
    def stop_or_resume(self, verb, place, timing):
        if runs := [run for run in self.truth.runs if not run.is_done]:
            url = self.url(f"{verb}_job", runs[place % len(runs)].job_id)
            self.send(Form(self.url("runs"), url, {}, True), timing, None if verb == "resume" else 0)

    @rule(timing=timings)
    def seal(self, timing):
        self.press(self.url("sealed_set"), "Seal", timing, correct=1)

    @rule(timing=timings, quota=quotas)
    def confirm(self, timing, quota):
        self.press(self.url("sealed_set"), "Run the confirmation", timing, quota)

    @rule(timing=timings)
    def approve(self, timing):
        self.press(self.url("approval"), "Approve", timing, reason="For a pilot")

    @rule(timing=timings)
    def archive_and_restore(self, timing):
        self.press(self.url("item"), "Archive", timing)
        self.press(self.url("item"), "Restore")

    @rule(stays_off=st.sampled_from([False, False, True]))
    def switch_the_connection_off(self, stays_off):
        url = self.url("edit_connection", self.connection.pk)
        form = open_form(self.client, url, "Save")
        form.fields.pop("is_active", None)
        warned = BeautifulSoup(form.send(self.client).text, "html.parser")
        if Connection.objects.get().is_active:
            Form(url, url, values_in(warned.select_one("main form")), False).send(self.client)
        self.work(None)
        assert not self.truth.is_connected
        self.check()
        if not stays_off:
            self.press(url, "Save", is_active="on")

    @rule(place=places, timing=timings)
    def erase(self, place, timing):
        self.press(self.url("erase_response", self.first_responses[place].pk), "Erase for good", timing)

    @rule(place=places, quota=quotas)
    def send_a_stale_form(self, place, quota):
        if self.stale_forms:
            self.send(self.stale_forms[place % len(self.stale_forms)], quota=quota)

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
    @seed(1)
    def creator():
        return Creator(client, owner, model, provider)

    run_state_machine_as_test(creator, settings=SETTINGS)
