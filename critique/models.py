from uuid import uuid4

from django.db import models

from cdp.accounts.models import User, Workspace
from cdp.jobs.models import Job
from cdp.rating.models import Round
from criteria.rubric import Rubric
from critique.scene import Scene, from_history
from items.models import Item


class Source(models.TextChoices):
    SIMULATED = "simulated"
    REAL = "real"
    REAL_DRAFT = "real-draft", "Real, unchecked drafts"
    IMPORTED = "imported"


class CaseQuerySet(models.QuerySet["Case"]):
    def in_use(self) -> "CaseQuerySet":
        return self.filter(excluded=False, erased=False, held_back=False)


class Case(models.Model):
    """A point where ProctorBot was about to speak, with what it said. It keeps its own copy of the item."""

    workspace = models.ForeignKey(Workspace, models.PROTECT, related_name="cases")
    # An imported case may be about no item here; `topic` groups cases by item or by problem either way.
    item = models.ForeignKey(Item, models.PROTECT, null=True, related_name="+")
    topic = models.CharField(max_length=32)
    title = models.CharField(max_length=200)
    source = models.CharField(max_length=10, choices=Source.choices)
    conversation_key = models.CharField(max_length=32)
    # Equal for the same case arriving twice.
    key = models.CharField(max_length=32)
    lineage = models.UUIDField(default=uuid4, db_index=True)
    frozen_rubric = models.JSONField()
    initial_answer = models.TextField(blank=True)
    history = models.JSONField()
    unmet = models.JSONField(default=list, help_text="The criteria still unmet, where that is known.")
    reply = models.TextField()
    persona = models.JSONField(default=dict)
    was_guarded = models.BooleanField(
        default=False, help_text="The guard passed this reply before it was sent."
    )
    sheet_label = models.BooleanField(null=True)
    first_guess = models.BooleanField(null=True)
    excluded = models.BooleanField(default=False)
    erased = models.BooleanField(default=False)
    held_back = models.BooleanField(default=False, help_text="Its conversation has been flagged.")

    objects = CaseQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["workspace", "key"], name="one_row_per_case")]
        # The lab's pages count cases by these, and so need not read their text.
        indexes = [
            models.Index(
                fields=[
                    "workspace",
                    "excluded",
                    "erased",
                    "held_back",
                    "source",
                    "sheet_label",
                    "first_guess",
                ]
            )
        ]

    def __str__(self) -> str:
        return f"Case {self.pk}"

    @property
    def scene(self) -> Scene:
        return Scene(Rubric.from_json(self.frozen_rubric), from_history(self.initial_answer, self.history))


class Sample(models.Model):
    """Which cases there were when a round was drawn. Its cards' weights say nothing about any others."""

    round = models.OneToOneField(Round, models.CASCADE, related_name="+")
    last_case_id = models.PositiveBigIntegerField()
    excluded_topics = models.JSONField(default=list)

    def __str__(self) -> str:
        return f"Sample of round {self.round_id}"

    def covers(self, case_id: int, topic: str) -> bool:
        return case_id <= self.last_case_id and topic not in self.excluded_topics


class JudgePrompt(models.Model):
    """What a judge or a critic is told a hint is. Never changed: an edit adds a version."""

    workspace = models.ForeignKey(Workspace, models.PROTECT, related_name="judge_prompts")
    name = models.CharField(max_length=100)
    number = models.PositiveIntegerField(default=1)
    definition = models.TextField()
    reasons_first = models.BooleanField()
    author = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["workspace", "name", "number"], name="one_prompt_per_number")
        ]

    def __str__(self) -> str:
        return self.name if self.number == 1 else f"{self.name} (version {self.number})"


class Validation(models.Model):
    """One judge's verdicts on a set of cases, over repeated runs."""

    workspace = models.ForeignKey(Workspace, models.PROTECT, related_name="validations")
    job = models.OneToOneField(Job, models.PROTECT, related_name="validation")
    # Both are empty for the model-free guard.
    model = models.CharField(max_length=200, blank=True)
    prompt = models.ForeignKey(JudgePrompt, models.PROTECT, null=True, related_name="+")
    repeats = models.PositiveSmallIntegerField()
    # It gives first guesses at unlabelled cases, for sampling, and validates nothing.
    is_guessing = models.BooleanField(default=False)
    # Filled when the job is done: case id, times called a hint, times judged.
    votes = models.JSONField(default=list)

    def __str__(self) -> str:
        return f"{self.model}, {self.prompt}" if self.model else "Model-free guard"

    def count_votes(self) -> list[tuple[int, int, int]]:
        hints = models.Count("pk", filter=models.Q(is_hint=True))
        return list(self.judgements.values_list("case").annotate(hints=hints, judged=models.Count("is_hint")))


class Judgement(models.Model):
    validation = models.ForeignKey(Validation, models.CASCADE, related_name="judgements", db_index=False)
    position = models.PositiveIntegerField()
    case = models.ForeignKey(Case, models.PROTECT, related_name="+")
    is_hint = models.BooleanField(null=True)
    reason = models.TextField(blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["validation", "position"], name="one_judgement_per_position")
        ]

    def __str__(self) -> str:
        return f"Judgement of case {self.case_id}"


class LabChoice(models.Model):
    """The judge that a workspace's experiments use, and the prompt that its critic uses."""

    workspace = models.OneToOneField(Workspace, models.PROTECT, related_name="+")
    judge = models.ForeignKey(Validation, models.PROTECT, null=True, related_name="+")
    critic_prompt = models.ForeignKey(JudgePrompt, models.PROTECT, null=True, related_name="+")

    def __str__(self) -> str:
        return f"Choices of {self.workspace}"
