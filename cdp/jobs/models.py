from django.db import models

from cdp.accounts.models import User, Workspace
from cdp.connections.choices import connection_ids, is_local_pin


class Job(models.Model):
    """Background work, in units, with its state and what it has cost."""

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        PAUSED = "paused"
        CANCELLED = "cancelled"
        DONE = "done"

    ACTIVE = (State.QUEUED, State.RUNNING)
    UNFINISHED = (*ACTIVE, State.PAUSED)

    workspace = models.ForeignKey(Workspace, models.PROTECT, related_name="jobs")
    # Named, not imported: a job only notes which item to charge, and knows nothing else about items.
    item = models.ForeignKey("items.Item", models.PROTECT, null=True, related_name="jobs")
    kind = models.CharField(max_length=30)
    # What this kind of job needs to know. It holds no student's text, so erasing need not look here.
    spec = models.JSONField(default=dict)
    state = models.CharField(max_length=10, choices=State.choices, default=State.QUEUED, db_index=True)
    cause = models.TextField(blank=True, help_text="Why it is waiting or has stopped.")
    # Somebody has seen that it stopped short, and wants no more reminders.
    is_dismissed = models.BooleanField(default=False)
    # The models that it asks, each as ModelChoice.pin gives it.
    pins = models.JSONField(default=list)
    # Units that were done, and whose rows have since been deleted.
    cleared_units = models.PositiveIntegerField(default=0)
    calls_per_unit = models.PositiveSmallIntegerField(default=1)
    call_cap = models.PositiveIntegerField(default=0)
    calls = models.PositiveIntegerField(default=0)
    input_tokens = models.PositiveBigIntegerField(default=0)
    cached_tokens = models.PositiveBigIntegerField(default=0)
    output_tokens = models.PositiveBigIntegerField(default=0)
    # Null once any call has had no known price: adding to NULL keeps it NULL.
    cost = models.FloatField(null=True, default=0)
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    finished_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"{self.kind} job {self.pk}"

    @property
    def is_active(self) -> bool:
        return self.state in self.ACTIVE

    @property
    def is_done(self) -> bool:
        return self.state == self.State.DONE

    @property
    def needs_showing(self) -> bool:
        """Whether it is under way, or stopped short and has not been dismissed."""
        if self.is_dismissed:
            return False
        return not self.is_done or self.units.filter(state=UnitState.FAILED).exists()

    @property
    def repeats_half_done_calls(self) -> bool:
        """Whether resuming repeats some calls, because its units are chains of them."""
        return self.kind in ("simulation", "experiment") and bool(self.connection_ids)

    @property
    def connection_ids(self) -> list[int]:
        return connection_ids(self.pins)

    @property
    def uses_local_model(self) -> bool:
        return any(map(is_local_pin, self.pins))

    @property
    def model_names(self) -> list[str]:
        return [pin["model"] for pin in self.pins if pin]

    @property
    def seconds(self) -> float | None:
        return (self.finished_at - self.created_at).total_seconds() if self.finished_at else None


class UnitState(models.TextChoices):
    PENDING = "pending"
    DONE = "done"
    FAILED = "failed"


class Unit(models.Model):
    """One piece of a job. A worker leases it, and a lease that is not renewed lapses."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="units", db_index=False)
    position = models.PositiveIntegerField()
    state = models.CharField(max_length=10, choices=UnitState.choices, default=UnitState.PENDING)
    holder = models.UUIDField(null=True)
    leased_until = models.DateTimeField(null=True)
    lapses = models.PositiveSmallIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["job", "position"], name="one_unit_per_position")]
        indexes = [models.Index(fields=["job", "state", "position"])]

    def __str__(self) -> str:
        return f"Unit {self.position} of job {self.job_id}"


class Worker(models.Model):
    name = models.CharField(max_length=300, unique=True)
    seen_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.name
