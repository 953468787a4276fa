"""Samples of live work. They point at the text and hold none."""

from datetime import datetime, timedelta
from typing import NamedTuple

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from cdp.accounts.models import User, Workspace
from cdp.rating.models import Round
from cdp.stats.live import LATEST_LABELS
from cdp.stats.metrics import Confusion
from scoring.models import Approval

FEWEST_A_WEEK = 5
OPEN_FOR = timedelta(days=14)


class WorkCounts(NamedTuple):
    """Conversations that can be drawn, and those that cannot, each under its first reason."""

    drawn_from: int
    erased: int
    flagged: int
    unscored: int

    @property
    def left_out(self) -> int:
        return self.erased + self.flagged + self.unscored

    @property
    def left_out_in_words(self) -> str:
        reasons = {"flagged": self.flagged, "unscored": self.unscored, "erased": self.erased}
        listed = ", ".join(f"{count:,} {reason}" for reason, count in reasons.items() if count)
        return listed and f"Left out: {listed}."


class SamplingPlan(models.Model):
    """How a workspace samples. One that has stored no plan follows the defaults."""

    workspace = models.OneToOneField(Workspace, models.CASCADE, related_name="+")
    is_on = models.BooleanField("draw samples of live work", default=True)
    weekly_size = models.PositiveSmallIntegerField(
        "responses a week, for each item",
        default=20,
        validators=[MinValueValidator(FEWEST_A_WEEK), MaxValueValidator(LATEST_LABELS)],
    )
    # With none, every creator labels: they can already read students' conversations.
    raters = models.ManyToManyField(User, related_name="+", blank=True)

    def __str__(self) -> str:
        return f"Sampling in workspace {self.workspace_id}"


class LiveSample(models.Model):
    """A simple random sample of the work that an approval's scorer marked since the sample before."""

    approval = models.ForeignKey(Approval, models.PROTECT, related_name="live_samples")
    round = models.OneToOneField(Round, models.PROTECT, related_name="live_sample")
    drawn_at = models.DateTimeField()
    size = models.PositiveSmallIntegerField()
    # How many conversations it was drawn from, and how many more could not be drawn.
    drawn_from = models.PositiveIntegerField()
    flagged = models.PositiveIntegerField()
    unscored = models.PositiveIntegerField()
    erased = models.PositiveIntegerField()
    # Its own labels, and the approval's latest labels up to it. Both are null while it is being labelled.
    cells = models.JSONField(null=True)
    latest_cells = models.JSONField(null=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"Live sample {self.pk}"

    @property
    def work(self) -> WorkCounts:
        return WorkCounts(self.drawn_from, self.erased, self.flagged, self.unscored)

    @property
    def confusion(self) -> Confusion:
        return Confusion(*self.cells or ())

    @property
    def latest(self) -> Confusion:
        return Confusion(*self.latest_cells or ())

    @property
    def closes_at(self) -> datetime:
        return self.drawn_at + OPEN_FOR


class SentAlert(models.Model):
    """An approval's fall, which is told by email. The row goes when its agreement is back on target."""

    approval = models.OneToOneField(Approval, models.CASCADE, related_name="sent_alert")

    def __str__(self) -> str:
        return f"Alert for approval {self.approval_id}"
