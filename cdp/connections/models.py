from django.conf import settings
from django.db import models

from cdp.accounts.models import Workspace
from cdp.llm.providers import PROVIDERS

# Table names, backups and admin addresses all carry this label, so the migrations are in cdp/jobs.
APP_LABEL = "jobs"


class Connection(models.Model):
    """A model server that a site admin has connected."""

    name = models.CharField(max_length=100, unique=True)
    provider = models.CharField(max_length=20)
    base_url = models.CharField("address", max_length=500)
    # Work that was started at one of these goes to the present address, because a site admin chose so.
    # Verdicts are filed under the first, so that those bought before the move are still found.
    former_addresses = models.JSONField(default=list, editable=False)
    encrypted_key = models.TextField(blank=True, editable=False)
    # Its key stays in OPENAI_API_KEY, and is never stored.
    from_environment = models.BooleanField(default=False, editable=False)
    model_names = models.JSONField("models", default=list, blank=True)
    # Model name to ISO date, as the server announced them at the last test.
    shutdowns = models.JSONField(default=dict, editable=False)
    failed_test = models.BooleanField(default=False, editable=False)
    # It was added on the Models page, and has not yet passed a test.
    is_unproven = models.BooleanField(default=False, editable=False)
    is_active = models.BooleanField("in use", default=True)

    class Meta:
        app_label = APP_LABEL
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name

    @property
    def addresses(self) -> list[str]:
        """Every address that counts as this one."""
        return [*self.former_addresses, self.base_url]

    @property
    def provider_label(self) -> str:
        return PROVIDERS[self.provider].label


class ModelRole(models.TextChoices):
    SCORER = "scorer", "Scoring responses"
    WRITER = "writer", "Drafting responses"
    ADVISER = "adviser", "Advising on criteria"
    PROCTOR = "proctor", "ProctorBot's questions"
    CRITIC = "critic", "Checking them for hints"
    JUDGE = "judge", "Judging hints in the lab"
    STUDENT = "student", "Simulating students"


class DefaultModel(models.Model):
    role = models.CharField(max_length=20, choices=ModelRole.choices, unique=True)
    # No connection means the local model if `model` names it, and otherwise no language model.
    connection = models.ForeignKey(Connection, models.CASCADE, null=True)
    model = models.CharField(max_length=200, blank=True)

    class Meta:
        app_label = APP_LABEL

    def __str__(self) -> str:
        return f"{self.get_role_display()}: {self.model or 'built-in'}"


class OfferState(models.TextChoices):
    DOWNLOADING = "downloading"
    # It could not be fetched or opened, and `cause` says why.
    STOPPED = "stopped"
    ON = "on"
    OFF = "off"


class LocalOffer(models.Model):
    """A local model that a site admin has asked for, and the worker that holds it for the rest."""

    WANTED = (OfferState.DOWNLOADING, OfferState.ON)

    # Its name or folder, as CDP_LOCAL_MODEL gave it.
    source = models.CharField(max_length=500, unique=True)
    state = models.CharField(max_length=12, choices=OfferState.choices)
    cause = models.TextField(blank=True)
    bytes_here = models.PositiveBigIntegerField(default=0)
    bytes_in_all = models.PositiveBigIntegerField(default=0)
    holder = models.CharField(max_length=300, blank=True)
    held_until = models.DateTimeField(null=True)
    # Tries at opening it that began and have not ended.
    openings = models.PositiveSmallIntegerField(default=0)

    class Meta:
        app_label = APP_LABEL

    def __str__(self) -> str:
        return f"{self.source}: {self.state}"

    @property
    def is_on(self) -> bool:
        return self.state == OfferState.ON

    @classmethod
    def current(cls) -> "models.QuerySet[LocalOffer]":
        """The row, if there is one, of the model that the setting names now."""
        return cls.objects.filter(source=settings.LOCAL_MODEL)


class Presence(models.Model):
    """A process that has lately been calling a connection."""

    connection = models.ForeignKey(Connection, models.CASCADE, related_name="+")
    process = models.CharField(max_length=300)
    seen_at = models.DateTimeField()

    class Meta:
        app_label = APP_LABEL
        constraints = [
            models.UniqueConstraint(fields=["connection", "process"], name="one_presence_per_process")
        ]

    def __str__(self) -> str:
        return self.process


class Spend(models.Model):
    """One item's model calls in one calendar month."""

    workspace = models.ForeignKey(Workspace, models.PROTECT, related_name="+")
    # None for the hint lab, whose work spans items.
    item = models.ForeignKey("items.Item", models.PROTECT, null=True, related_name="+")
    month = models.DateField()
    calls = models.PositiveIntegerField(default=0)
    tokens = models.PositiveBigIntegerField(default=0)
    cost = models.FloatField(default=0)
    unpriced_calls = models.PositiveIntegerField(default=0)

    class Meta:
        app_label = APP_LABEL
        constraints = [
            models.UniqueConstraint(fields=["item", "month"], name="one_spend_per_month"),
            models.UniqueConstraint(
                fields=["workspace", "month"], condition=models.Q(item=None), name="one_lab_spend_per_month"
            ),
        ]

    def __str__(self) -> str:
        return f"Item {self.item_id} in {self.month:%B %Y}"


class Reservation(models.Model):
    """What one job's worker, or one student's turn, has set aside under the caps for its calls in flight."""

    id = models.UUIDField(primary_key=True)
    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="+")
    item = models.ForeignKey("items.Item", models.CASCADE, null=True, related_name="+")
    calls = models.PositiveIntegerField()
    # The most that those calls can cost.
    cost = models.FloatField()
    # A student's call is waiting for room, so jobs must not take what comes free.
    keeps_student_waiting = models.BooleanField()
    expires_at = models.DateTimeField()

    class Meta:
        app_label = APP_LABEL

    def __str__(self) -> str:
        return f"{self.calls} calls reserved in workspace {self.workspace_id}"
