from django.db import models
from django.urls import reverse

from cdp.jobs.connections import ModelChoice
from cdp.jobs.models import Job
from cdp.stats.metrics import Confusion, Estimate, estimate, fpr, mcc, point_value
from cdp.stats.readiness import Targets
from criteria.models import Version
from datasets.content import CORRECT
from datasets.models import LABEL_CHOICES, Origin, Response, StoredContent
from items.models import Item
from scoring.verdicts import Rubric, Verdict, is_complete


class Readiness(models.TextChoices):
    READY = "ready"
    UNCERTAIN = "uncertain"
    NOT_READY = "not_ready", "Not ready"


class Flag(models.TextChoices):
    OFF_TOPIC = "off_topic", "Off topic"
    INSTRUCTS_SCORER = "instructs_scorer", "Tries to instruct the scorer"
    DISTRESS = "distress", "Possible distress"


class Run(models.Model):
    """One scorer's pass over an item's responses, with a copy of everything that it used."""

    item = models.ForeignKey(Item, models.PROTECT, related_name="runs")
    number = models.PositiveIntegerField()
    job = models.OneToOneField(Job, models.PROTECT, related_name="run")
    version = models.ForeignKey(Version, models.PROTECT, related_name="runs")
    item_revision = models.PositiveIntegerField()
    problem = models.TextField()
    answer = models.TextField(blank=True)
    figure_description = models.TextField(blank=True)
    prompt = models.TextField(blank=True)
    settings = models.JSONField()
    # Equal for two runs that would ask the same model the same question about a response.
    setup_key = models.CharField(max_length=32)
    target_values = models.JSONField()
    reused = models.PositiveIntegerField(default=0)
    learned = models.BooleanField(
        default=False, help_text="The built-in scorer had enough labels to learn from."
    )
    # Filled when the job is done, so that lists need not read every result.
    cells = models.JSONField(null=True)
    readiness = models.CharField(max_length=10, choices=Readiness.choices, blank=True)

    class Meta:
        ordering = ["-number"]
        constraints = [models.UniqueConstraint(fields=["item", "number"], name="one_run_per_number")]

    def __str__(self) -> str:
        return f"Run {self.number}"

    def get_absolute_url(self) -> str:
        return reverse("run", args=[self.pk])

    @property
    def rubric(self) -> Rubric:
        criteria = tuple(self.version.criteria)
        return Rubric(self.problem, self.answer, criteria, self.version.guidance, self.figure_description)

    @property
    def targets(self) -> Targets:
        return Targets(*self.target_values)

    @property
    def is_builtin(self) -> bool:
        return self.job.connection_id is None

    @property
    def choice(self) -> ModelChoice:
        return ModelChoice(self.job.connection, self.job.model)

    @property
    def scorer_name(self) -> str:
        return self.job.model or "the built-in scorer"

    @property
    def mcc_value(self) -> float | None:
        return point_value(mcc, Confusion(*self.cells or ()))

    @property
    def mcc(self) -> Estimate:
        return estimate(mcc, Confusion(*self.cells or ()))

    @property
    def fpr(self) -> Estimate:
        return estimate(fpr, Confusion(*self.cells or ()))


class Result(StoredContent):
    """A response and its label as they stood when the run began, and the scorer's verdicts."""

    OUTCOME_FIELDS = ["complete", "verdicts", "unmet", "flag", "by_criteria_alone", "raw_reply", "error"]

    run = models.ForeignKey(Run, models.CASCADE, related_name="results", db_index=False)
    position = models.PositiveIntegerField()
    response = models.ForeignKey(Response, models.PROTECT, related_name="results")
    label = models.CharField(max_length=10, choices=LABEL_CHOICES, blank=True)
    origin = models.CharField(max_length=20, choices=Origin.choices)
    is_repeat = models.BooleanField(default=False)
    # Null while waiting, and when unscored.
    complete = models.BooleanField(null=True)
    verdicts = models.JSONField(default=list, blank=True)
    # The numbers of the unmet criteria, such as "13", which the database can count and filter by.
    unmet = models.CharField(max_length=7, blank=True)
    flag = models.CharField(max_length=20, choices=Flag.choices, blank=True)
    by_criteria_alone = models.BooleanField(null=True)
    raw_reply = models.TextField(blank=True)
    error = models.TextField(blank=True)

    class Meta:
        ordering = ["position"]
        constraints = [
            models.UniqueConstraint(fields=["run", "position"], name="one_result_per_position"),
            models.CheckConstraint(
                condition=models.Q(complete=False) & ~models.Q(unmet="")
                | models.Q(complete=True, unmet="")
                | models.Q(complete__isnull=True, unmet=""),
                name="complete_only_if_all_met",
            ),
        ]

    def __str__(self) -> str:
        return f"Result {self.position + 1} of run {self.run_id}"

    def set_verdicts(self, verdicts: list[Verdict]) -> None:
        self.verdicts, self.complete, self.error = verdicts, is_complete(verdicts), ""
        self.unmet = "".join(str(number) for number, each in enumerate(verdicts, 1) if not each["met"])

    @property
    def disagrees(self) -> bool:
        return self.complete is not None and self.complete != (self.label == CORRECT)
