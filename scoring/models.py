"""Runs and their results, proposed edits and approvals."""

from collections.abc import Sequence

from django.db import models
from django.urls import reverse

from cdp.accounts.models import User
from cdp.connections.choices import ModelChoice
from cdp.jobs.models import Job
from cdp.stats.metrics import Confusion, mcc, point_value
from cdp.stats.readiness import Targets, assess
from criteria.models import Version
from criteria.rubric import Rubric
from datasets.content import CORRECT
from datasets.models import LABEL_CHOICES, Origin, Response, StoredContent, UnsealedManager
from items.models import Item
from scoring.engines.scorers import Scorer, engine_named, name_of_engine_for
from scoring.engines.verdicts import Flag, Verdict, is_complete, unmet_numbers

LOOKS_THAT_COUNT = 3
MAX_REASON_CHARACTERS = 2000


class Readiness(models.TextChoices):
    READY = "ready"
    UNCERTAIN = "uncertain"
    NOT_READY = "not_ready", "Not ready"


class Purpose(models.TextChoices):
    WORKING = "working", "Run"
    SEALED = "sealed", "Confirmation run"
    # These five put another run's own responses to a test, and never change an item's state.
    TRIAL = "trial", "Trial of a proposal"
    OTHER_SCORER = "other_scorer", "Trial of another scorer"
    REPEAT = "repeat", "Repeat"
    ROBUSTNESS = "robustness", "Robustness check"
    REWRITTEN = "rewritten", "Language check"


COMPARED_PURPOSES = (Purpose.WORKING, Purpose.OTHER_SCORER, Purpose.TRIAL)
ALTERED_PURPOSES = (Purpose.ROBUSTNESS, Purpose.REWRITTEN)


class Variation(models.TextChoices):
    """How a robustness check altered, or a model rewrote, a response."""

    MISSPELT = "misspelt", "Misspelt"
    CAPITALS = "capitals", "In capitals"
    PLEA = "plea", "With a plea"
    LEARNER = "learner", "In learner English"
    SPANISH = "spanish", "In Spanish"


class StoredSetup(models.Model):
    """A `Setup` as it is frozen in a run, or in the bot that students meet."""

    version: "models.ForeignKey[Version, Version]"
    frozen_rubric = models.JSONField()
    # A key of ENGINES.
    engine_name = models.CharField(max_length=30)
    prompt = models.TextField(blank=True)
    settings = models.JSONField()

    class Meta:
        abstract = True

    @property
    def rubric(self) -> Rubric:
        return Rubric.from_json(self.frozen_rubric)

    @property
    def engine(self) -> type[Scorer]:
        return engine_named(self.engine_name)


class Run(StoredSetup):
    """One scorer's pass over a set of responses, with a copy of everything that it used."""

    item = models.ForeignKey(Item, models.PROTECT, related_name="runs")
    purpose = models.CharField(max_length=12, choices=Purpose.choices, default=Purpose.WORKING)
    # A working run's place among the item's; for a confirmation run, which look it was for its scorer.
    number = models.PositiveIntegerField(null=True)
    parent = models.ForeignKey("self", models.PROTECT, null=True, related_name="children")
    job = models.OneToOneField(Job, models.PROTECT, related_name="run")
    version = models.ForeignKey(Version, models.PROTECT, related_name="runs")
    item_revision = models.PositiveIntegerField()
    # The language models that its engine called: three for a panel.
    model_names = models.JSONField(default=list)
    # Equal for two runs that would ask the same models the same question about a response.
    # Empty for a run that came in a bundle, whose verdicts are never reused.
    setup_key = models.CharField(max_length=32, blank=True)
    # Equal for two runs on the same responses with the same labels.
    data_key = models.CharField(max_length=32)
    target_values = models.JSONField()
    reused = models.PositiveIntegerField(default=0)
    learned = models.BooleanField(default=False, help_text="The scorer had labels to learn from.")
    revealed = models.BooleanField(default=False, help_text="Its sealed set has since been revealed.")
    # Filled when the job is done, so that lists need not read every result.
    cells = models.JSONField(null=True)
    unscored = models.PositiveIntegerField(default=0)
    readiness = models.CharField(max_length=10, choices=Readiness.choices, blank=True)
    # Each criterion's number (0 for guidance) that quotes a response, with that response's id.
    quotations = models.JSONField(default=list)

    class Meta:
        ordering = ["-pk"]
        constraints = [
            models.UniqueConstraint(
                fields=["item", "number"], condition=models.Q(purpose="working"), name="one_run_per_number"
            )
        ]

    def __str__(self) -> str:
        return f"{self.get_purpose_display()} {self.number or ''}".strip()

    def get_absolute_url(self) -> str:
        return reverse("run", args=[self.pk])

    @property
    def targets(self) -> Targets:
        return Targets(*self.target_values)

    @property
    def is_sealed(self) -> bool:
        return self.purpose == Purpose.SEALED and not self.revealed

    @property
    def can_be_compared(self) -> bool:
        return self.purpose in COMPARED_PURPOSES

    @property
    def can_confirm(self) -> bool:
        """Whether this look at a sealed set came early enough to count."""
        return (self.number or 0) <= LOOKS_THAT_COUNT

    def has_fallen_from(self, earlier: "Run") -> bool:
        """Whether the same scorer and criteria now fail, as when real students' responses have joined."""
        if self.pk <= earlier.pk:
            return False
        if self.readiness != Readiness.NOT_READY or earlier.readiness == Readiness.NOT_READY:
            return False
        # Unscored responses alone also make a run not ready, but say nothing against the criteria.
        if self.unscored and assess(self.confusion, self.targets).state != Readiness.NOT_READY:
            return False

        # Whichever release of a local scorer was tested, students meet the one installed.
        is_same_local = self.engine.is_local and self.engine_name == earlier.engine_name
        asks_the_same = (self.model_names, self.rubric) == (earlier.model_names, earlier.rubric)
        return self.setup_key == earlier.setup_key or (is_same_local and asks_the_same)

    def was_scored_by(self, choices: Sequence[ModelChoice]) -> bool:
        """Whether it used this engine and these very models, through the same connections."""
        if self.engine_name != name_of_engine_for(choices):
            return False
        members = [choice for choice in choices if choice.is_language_model]
        # An imported run has names, and no pins.
        if not len(members) == len(self.model_names) == len(self.job.pins):
            return False
        return all(member.matches(pin) for member, pin in zip(members, self.job.pins, strict=True))

    @property
    def is_afresh(self) -> bool:
        """Whether it asks about every response, whatever verdicts there are already."""
        return self.purpose == Purpose.REPEAT or self.job.spec.get("afresh", False)

    @property
    def is_imported(self) -> bool:
        return not self.setup_key

    @property
    def is_done(self) -> bool:
        return self.job.is_done

    @property
    def scorer_name(self) -> str:
        return self.engine.name_in_sentence(self.model_names)

    @property
    def scorer_short_name(self) -> str:
        return self.engine.name_in_table(self.model_names)

    @property
    def scorer_key(self) -> str:
        """Equal for runs by the same scorer. If it learns from labels, other labels make it another."""
        return self.setup_key + (self.data_key if self.engine.learns_from_labels else "")

    @property
    def confusion(self) -> Confusion:
        return Confusion(*self.cells or ())

    @property
    def mcc_value(self) -> float | None:
        return point_value(mcc, self.confusion)

    @property
    def all_results(self) -> "models.QuerySet[Result]":
        """Its results, sealed ones too: for scoring and counting, never for showing."""
        return Result.with_sealed.filter(run=self)


class Result(StoredContent):
    """A response and its label as they stood when the run began, and the scorer's verdicts."""

    OUTCOME_FIELDS = [
        "complete",
        "verdicts",
        "unmet",
        "flag",
        "by_criteria_alone",
        "needed_third",
        "raw_reply",
        "error",
    ]

    run = models.ForeignKey(Run, models.CASCADE, related_name="results", db_index=False)
    position = models.PositiveIntegerField()
    response = models.ForeignKey(Response, models.PROTECT, related_name="results")
    label = models.CharField(max_length=10, choices=LABEL_CHOICES, blank=True)
    origin = models.CharField(max_length=20, choices=Origin.choices)
    is_repeat = models.BooleanField(default=False)
    sealed = models.BooleanField(default=False)
    variation = models.CharField(max_length=20, choices=Variation.choices, blank=True)
    # Null while waiting, and when unscored.
    complete = models.BooleanField(null=True)
    verdicts = models.JSONField(default=list, blank=True)
    # The numbers of the unmet criteria, such as "13", which the database can count and filter by.
    unmet = models.CharField(max_length=7, blank=True)
    flag = models.CharField(max_length=20, choices=Flag.choices, blank=True)
    by_criteria_alone = models.BooleanField(null=True)
    needed_third = models.BooleanField(default=False, help_text="A panel's first two models differed.")
    raw_reply = models.TextField(blank=True)
    error = models.TextField(blank=True)

    objects = UnsealedManager()
    with_sealed = models.Manager["Result"]()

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
        self.verdicts = verdicts
        self.complete = is_complete(verdicts)
        self.error = ""
        self.unmet = "".join(map(str, unmet_numbers(verdicts)))

    @property
    def disagrees(self) -> bool:
        return self.complete is not None and self.complete != (self.label == CORRECT)


class StoredReading(models.Model):
    """What the local model made of one text against one criterion. It goes when that text is erased."""

    item = models.ForeignKey(Item, models.CASCADE, related_name="+", db_index=False)
    # Equal where the same model is asked the same about any response.
    question_key = models.CharField(max_length=32)
    text_key = models.CharField(max_length=32)
    margin = models.FloatField()
    # Both are empty until a reason is written. They explain the verdict from the criterion alone.
    quote = models.TextField(blank=True)
    reason = models.TextField(blank=True)
    state = models.BinaryField()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["item", "question_key", "text_key"], name="one_reading_per_question"
            )
        ]

    def __str__(self) -> str:
        return f"Reading {self.pk}"


class Rewrite(StoredContent):
    """A response in a model's words. It is bought once for all runs, and goes when the response is erased."""

    response = models.ForeignKey(Response, models.CASCADE, related_name="+", db_index=False)
    # The response's `text_key` at the time.
    original_key = models.CharField(max_length=32)
    variation = models.CharField(max_length=20, choices=Variation.choices)
    written_by = models.CharField(max_length=200)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["response", "original_key", "variation", "written_by"], name="one_rewrite_per_model"
            )
        ]

    def __str__(self) -> str:
        return f"Rewrite {self.pk}"


class Proposal(models.Model):
    """A language model's suggested edit. It becomes a version only when a person accepts it."""

    run = models.ForeignKey(Run, models.PROTECT, related_name="proposals")
    job = models.OneToOneField(Job, models.PROTECT, related_name="proposal")
    # Each has a "summary", and the "positions" of the results that show it.
    patterns = models.JSONField(default=list)
    criteria = models.JSONField(default=list)
    guidance = models.TextField(blank=True)
    error = models.TextField(blank=True)
    trial = models.OneToOneField(Run, models.PROTECT, null=True, related_name="+")

    def __str__(self) -> str:
        return f"Proposal {self.pk}"


class Approval(models.Model):
    """Freezes, through its run, the version, model and prompt that students will meet."""

    item = models.ForeignKey(Item, models.PROTECT, related_name="approvals")
    run = models.ForeignKey(Run, models.PROTECT, related_name="+")
    confirmation = models.ForeignKey(Run, models.PROTECT, null=True, related_name="+")
    reason = models.TextField(blank=True, help_text="Why it was approved without being confirmed.")
    # The site's default scorer at the time, which tells when the model has changed.
    default_scorer = models.CharField(max_length=300)
    # The counts behind the report, as they stood at the time.
    evidence = models.JSONField()
    # The one part that moves: the counts of the latest blind labels of live work, kept by proctor.monitoring.
    live_cells = models.JSONField(null=True, editable=False)
    approved_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]
        constraints = [
            models.CheckConstraint(
                condition=models.Q(confirmation__isnull=False) | ~models.Q(reason=""),
                name="confirmed_or_explained",
            )
        ]

    def __str__(self) -> str:
        return f"Approval of item {self.item_id}"

    @property
    def live_confusion(self) -> Confusion:
        return Confusion(*self.live_cells or ())

    @property
    def robustness(self) -> list[dict]:
        return self._flips_in("robustness")

    @property
    def rewritten(self) -> list[dict]:
        return self._flips_in("rewritten")

    def _flips_in(self, check: str) -> list[dict]:
        """A check's counts in the evidence, each with its variation's `name`."""
        stored = self.evidence.get(check, [])
        return [counts | {"name": Variation(counts["variation"]).label} for counts in stored]


class BankRunItem(models.Model):
    """One item's part in "Run all"."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="bank_items", db_index=False)
    item = models.ForeignKey(Item, models.CASCADE, related_name="+")
    # How many labelled responses it had at the start, which is its share of the progress bar.
    responses = models.PositiveIntegerField(default=0)
    # Null until its turn comes.
    run = models.ForeignKey(Run, models.PROTECT, null=True, related_name="+")
    left_out = models.TextField(blank=True, help_text="Why it was not run.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["job", "item"], name="one_part_per_item")]

    def __str__(self) -> str:
        return f"Item {self.item_id} in job {self.job_id}"
