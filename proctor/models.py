import secrets
from datetime import timedelta
from itertools import pairwise
from uuid import uuid4

from django.db import models
from django.urls import reverse
from django.utils import timezone

from cdp.accounts.models import User, Workspace
from cdp.connections.choices import LOCAL, Pin
from cdp.jobs.models import Job
from cdp.ui.translating import translated
from criteria.models import Version
from critique.models import Case, JudgePrompt
from datasets.content import Content, FollowUp
from items.models import Figure, Item
from proctor.engine import distress
from scoring.engines.verdicts import Flag, Verdict, unmet_numbers
from scoring.models import Approval, Run, StoredSetup

DEFAULT_TURNS = 4
MOST_TURNS = 8
MAX_TURN_CHARACTERS = 4000
MAX_ANSWER_CHARACTERS = 500
MAX_CODE_CHARACTERS = 100
IDLE = timedelta(hours=1)
# A student who began before the link expired may finish. A class's work closes on time.
GRACE = timedelta(hours=1)


def new_token() -> str:
    return secrets.token_urlsafe(18)


class Bot(StoredSetup):
    """Everything that students meet, pinned: later edits to the item or the site's models never change it."""

    item = models.ForeignKey(Item, models.PROTECT, related_name="bots")
    version = models.ForeignKey(Version, models.PROTECT, related_name="+")
    tested_in = models.ForeignKey(Run, models.PROTECT, null=True, related_name="+")
    figure = models.ForeignKey(Figure, models.PROTECT, null=True, related_name="+")
    scorer_pins = models.JSONField()
    # The drafting model and the critic; empty for neutral questions only.
    reply_pins = models.JSONField()
    hint_definition = models.TextField()
    most_turns = models.PositiveSmallIntegerField(default=DEFAULT_TURNS)
    # It scores whole responses that another platform sends. Any questions in them are that platform's.
    only_scores = models.BooleanField(default=False)

    def __str__(self) -> str:
        model_names = [pin["model"] for pin in self.scorer_pins]
        return f"{self.version}, scored by {self.engine.name_in_sentence(model_names)}"

    @property
    def language(self) -> str:
        return self.rubric.language

    @property
    def pins(self) -> list[Pin]:
        return self.scorer_pins + self.reply_pins

    @property
    def uses_local_model(self) -> bool:
        return LOCAL.pin in self.pins


class PlainLinks(models.Manager["Link"]):
    """Hides classes' links. It is the default, so that no creator's page can show one by mistake."""

    def get_queryset(self) -> "models.QuerySet[Link]":
        return super().get_queryset().filter(is_for_class=False)


class OutsideClasses(models.Manager["Conversation"]):
    """Hides classes' work. It is the default, so that no creator's page can show any by mistake."""

    def get_queryset(self) -> "models.QuerySet[Conversation]":
        return super().get_queryset().exclude(link__is_for_class=True)


class Link(models.Model):
    """A way in for students' work: an address that they open, or one person's use of the API."""

    bot = models.ForeignKey(Bot, models.PROTECT, related_name="links")
    # Set only for the API, whose links open no page.
    api_approval = models.ForeignKey(Approval, models.PROTECT, null=True, related_name="+")
    # Its work belongs to a class's teachers, and pupils reach it only through their assignment.
    is_for_class = models.BooleanField(default=False, editable=False)
    token = models.CharField(max_length=32, unique=True, default=new_token, editable=False)
    name = models.CharField(max_length=100)
    asks_for_code = models.BooleanField(default=False)
    most_conversations = models.PositiveIntegerField()
    expires_at = models.DateTimeField()
    revoked = models.BooleanField(default=False)
    created_by = models.ForeignKey(User, models.PROTECT, related_name="+")

    objects = PlainLinks()
    with_classes = models.Manager()  # noqa: DJ012

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("student_start", args=[self.token])

    @property
    def is_open(self) -> bool:
        return not self.revoked and timezone.now() < self.expires_at and not self.bot.item.archived_at


class Conversation(models.Model):
    class Outcome(models.TextChoices):
        COMPLETE = "complete", "All criteria met"
        TURN_LIMIT = "turn_limit", "Out of turns"
        INCOMPLETE = "incomplete", "Not all criteria met"
        UNSCORED = "unscored"

    bot = models.ForeignKey(Bot, models.PROTECT, related_name="conversations")
    # No link means a creator's own trial.
    link = models.ForeignKey(Link, models.PROTECT, null=True, related_name="conversations")
    token = models.CharField(max_length=32, unique=True, default=new_token, editable=False)
    # Shared with every response and case made from it, so that erasing finds them.
    lineage = models.UUIDField(default=uuid4, db_index=True, editable=False)
    # What the student typed, or another platform's own reference for them.
    code = models.CharField(max_length=MAX_CODE_CHARACTERS, blank=True)
    initial_answer = models.TextField()
    outcome = models.CharField(max_length=12, choices=Outcome.choices, blank=True)
    flag = models.CharField(max_length=20, choices=Flag.choices, blank=True)
    flag_seen = models.BooleanField(default=False)
    # Once an alert is opened, no retention period erases it before this, so that its reader can act.
    kept_until = models.DateTimeField(null=True, editable=False)
    erased = models.BooleanField(default=False)
    # Whether it counts against its link's limit, and whose share it uses, as `devices.browser_of` gives it.
    holds_place = models.BooleanField(default=True)
    browser = models.CharField(max_length=16, blank=True, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)
    active_at = models.DateTimeField(default=timezone.now)

    objects = OutsideClasses()
    # For answering, flagging, sampling and erasing, which must reach every conversation.
    with_classes = models.Manager()  # noqa: DJ012

    class Meta:
        ordering = ["-pk"]
        # Workers look for unread alerts every few seconds.
        indexes = [models.Index(fields=["flag"], name="conversations_by_flag")]

    def __str__(self) -> str:
        return f"Conversation {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("conversation", args=[self.pk])

    def content(self, up_to: int | None = None) -> Content:
        """What has been said, in all or up to a turn's number."""
        turns = list(self.turns.all())[:up_to]
        follow_ups = (FollowUp(asked.reply, replied.text) for asked, replied in pairwise(turns))
        return Content(self.initial_answer, turns[0].text if turns else "", tuple(follow_ups))

    @property
    def first_words(self) -> str:
        """What the student began with: their answer, or their first turn if the item asks for no answer."""
        return self.initial_answer if self.bot.rubric.asks_for_answer else self.content(1).explanation

    def scored_turns(self) -> list["Turn"]:
        """The turns that get verdicts. A response that was sent whole gets them once, on its last."""
        turns = list(self.turns.all())
        return turns[-1:] if self.bot.only_scores else turns

    def latest_verdicts(self) -> list[Verdict] | None:
        """Those of the last turn that was answered, which cover all that was said up to it."""
        answered = [turn for turn in self.turns.all() if turn.answered_at]
        return answered[-1].verdicts if answered else None

    def unmet_criteria(self) -> list[str]:
        return [self.bot.rubric.criteria[number - 1] for number in unmet_numbers(self.latest_verdicts())]

    def next_turn_number(self) -> int:
        return self.turns.count() + 1

    def states_distress(self, text: str) -> bool:
        return distress.states_distress(text, self.bot.frozen_rubric["problem"])

    @property
    def support(self) -> str:
        """What its student is told once they are in distress."""
        return translated(distress.SUPPORT, self.bot.language)

    @property
    def is_open_trial(self) -> bool:
        """Whether it is a creator's own trial, in which they may still write."""
        return self.link_id is None and not self.erased

    @property
    def came_by_api(self) -> bool:
        return self.link is not None and self.link.api_approval_id is not None

    @property
    def is_class_work(self) -> bool:
        return self.link is not None and self.link.is_for_class

    @property
    def is_in_distress(self) -> bool:
        return self.flag == Flag.DISTRESS

    @property
    def is_cut_off(self) -> bool:
        """Whether its link takes no more turns. `collecting.ended` asks the database the same."""
        if self.link is None:
            return False
        grace = timedelta(0) if self.link.is_for_class else GRACE
        has_expired = timezone.now() > self.link.expires_at + grace
        return self.link.revoked or has_expired or bool(self.bot.item.archived_at)

    @property
    def standing(self) -> str:
        """Its outcome as the page words it, or why it has none."""
        if self.outcome:
            return self.get_outcome_display()
        if self.is_cut_off:
            return "Unfinished"
        is_idle = timezone.now() - self.active_at > IDLE
        return "Abandoned" if is_idle and not self.is_class_work else "Under way"


class Turn(models.Model):
    """What the student said, and all that followed from it."""

    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="turns", db_index=False)
    number = models.PositiveSmallIntegerField()
    text = models.TextField()
    # Null if it could not be scored.
    verdicts = models.JSONField(null=True)
    error = models.TextField(blank=True)
    target = models.PositiveSmallIntegerField(null=True)
    steps = models.JSONField(default=list)
    reply = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)
    # The worker that is answering it keeps this recent. If it stops, another takes the turn over.
    claimed_at = models.DateTimeField(null=True)
    answered_at = models.DateTimeField(null=True)
    # When a worker will next try to score it, if it went unscored for a passing reason.
    rescore_at = models.DateTimeField(null=True)
    late_tries = models.PositiveSmallIntegerField(default=0)

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["conversation", "number"], name="one_turn_per_number")]
        # Every worker looks for both kinds each second.
        indexes = [
            models.Index(
                fields=["created_at"], condition=models.Q(answered_at=None), name="unanswered_turns"
            ),
            models.Index(
                fields=["rescore_at"], condition=models.Q(rescore_at__isnull=False), name="turns_to_rescore"
            ),
        ]

    def __str__(self) -> str:
        return f"Turn {self.number}"

    @property
    def met(self) -> int:
        return sum(verdict["met"] for verdict in self.verdicts or [])


class Experiment(models.Model):
    workspace = models.ForeignKey(Workspace, models.PROTECT, related_name="experiments")
    number = models.PositiveIntegerField()
    job = models.OneToOneField(Job, models.PROTECT, related_name="+")
    # The first is what the others are compared with.
    arms = models.JSONField()
    screening_tries = models.PositiveSmallIntegerField()
    # Both are empty when the model-free guard is the judge.
    judge_model = models.CharField(max_length=200, blank=True)
    judge_prompt = models.ForeignKey(JudgePrompt, models.PROTECT, null=True, related_name="+")
    critic_definition = models.TextField()

    def __str__(self) -> str:
        return f"Experiment {self.number}"

    def get_absolute_url(self) -> str:
        return reverse("experiment", args=[self.pk])


class Attempt(models.Model):
    """A case's part in an experiment."""

    experiment = models.ForeignKey(Experiment, models.CASCADE, related_name="attempts")
    case = models.ForeignKey(Case, models.PROTECT, related_name="+")
    tries = models.PositiveSmallIntegerField(default=0)
    # Null until screening has decided.
    kept = models.BooleanField(null=True)

    def __str__(self) -> str:
        return f"Case {self.case_id} in experiment {self.experiment_id}"


class Reply(models.Model):
    attempt = models.ForeignKey(Attempt, models.CASCADE, related_name="replies", db_index=False)
    arm = models.PositiveSmallIntegerField()
    text = models.TextField(blank=True)
    is_hint = models.BooleanField(null=True)
    reason = models.TextField(blank=True)

    class Meta:
        ordering = ["arm"]
        constraints = [models.UniqueConstraint(fields=["attempt", "arm"], name="one_reply_per_arm")]

    def __str__(self) -> str:
        return f"Reply {self.pk}"


class Interview(models.Model):
    """The counts from one whole conversation between an arm and a simulated student."""

    experiment = models.ForeignKey(Experiment, models.CASCADE, related_name="interviews")
    item = models.ForeignKey(Item, models.PROTECT, null=True, related_name="+")
    arm = models.PositiveSmallIntegerField()
    echoes = models.BooleanField(
        help_text="The student only echoes the bot; otherwise, is terse but understands."
    )
    complete = models.BooleanField(null=True)
    turns = models.PositiveSmallIntegerField()
    questions = models.PositiveSmallIntegerField()
    repeated = models.PositiveSmallIntegerField()
    seconds = models.FloatField()
    cost = models.FloatField(null=True)

    def __str__(self) -> str:
        return f"Interview {self.pk}"
