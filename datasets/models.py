from uuid import uuid4

from django.db import models

from cdp.accounts.models import User
from criteria.models import Version
from datasets.content import LABELS, Content, FollowUp, digest
from items.models import MAX_ID_CHARACTERS, Item

LABEL_CHOICES = [(label, label.capitalize()) for label in LABELS]
# What a response keeps of an import's optional columns.
OPTIONAL_FIELDS = ("external_id", "label_credit", "rater_labels", "criterion_labels", "groups")


def id_key(external_id: str) -> str:
    """What an erased response keeps of its own id."""
    return digest(["own id", external_id]) if external_id else ""


class Origin(models.TextChoices):
    WRITTEN = "written", "Written by hand"
    IMPORTED = "imported", "Imported"
    GENERATED = "generated", "Generated"
    CONVERSATION = "conversation", "From a conversation"
    DEMO = "demo", "Model-written"


BY_PEOPLE = [Origin.WRITTEN, Origin.IMPORTED, Origin.CONVERSATION]


class StoredContent(models.Model):
    initial_answer = models.TextField(blank=True)
    explanation = models.TextField(blank=True)
    follow_ups = models.JSONField(default=list, blank=True)
    text_key = models.CharField(max_length=32, editable=False)

    class Meta:
        abstract = True

    @property
    def content(self) -> Content:
        return Content(self.initial_answer, self.explanation, tuple(map(FollowUp._make, self.follow_ups)))

    def set_content(self, content: Content) -> None:
        self.initial_answer = content.initial_answer
        self.explanation = content.explanation
        self.follow_ups = [list(follow_up) for follow_up in content.follow_ups]
        self.text_key = content.text_key


class ResponseQuerySet(models.QuerySet["Response"]):
    def kept(self) -> "ResponseQuerySet":
        return self.filter(archived_at=None)

    def labelled(self) -> "ResponseQuerySet":
        """The responses that a run scores."""
        return self.kept().exclude(label="")

    def unreviewed(self) -> "ResponseQuerySet":
        return self.kept().filter(label="")


class UnsealedManager(models.Manager):
    """Hides sealed rows. It is the default, so that nothing can show one by forgetting a filter."""

    def get_queryset(self) -> models.QuerySet:
        return super().get_queryset().filter(sealed=False)


class Response(StoredContent):
    item = models.ForeignKey(Item, models.PROTECT, related_name="responses", db_index=False)
    fingerprint = models.CharField(max_length=32, editable=False)
    # As it arrived, so that importing a file again does not bring back a response that was since edited.
    first_fingerprint = models.CharField(max_length=32, editable=False)
    origin = models.CharField(max_length=20, choices=Origin.choices)
    drafted_by = models.CharField(max_length=200, blank=True, help_text="The model that generated it.")
    # What a draft was meant to be, or a teacher offered it as. It counts for nothing until it is labelled.
    intended_label = models.CharField(max_length=10, choices=LABEL_CHOICES, blank=True)
    label = models.CharField(max_length=10, choices=LABEL_CHOICES, blank=True)
    labelled_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", db_index=False)
    # For a label from someone with no account here: one that came in a bundle, or was imported with a credit.
    labeller_name = models.CharField(max_length=100, blank=True)
    labelled_under = models.ForeignKey(Version, models.PROTECT, null=True, related_name="+", db_index=False)
    # The optional columns of an import. The first is the id that the team's own sheets know it by.
    external_id = models.CharField(max_length=MAX_ID_CHARACTERS, blank=True)
    label_credit = models.CharField(max_length=200, blank=True)
    # {rater: label}
    rater_labels = models.JSONField(default=dict, blank=True)
    # {rater: {criterion id: whether it is met}}, as datasets/columns/votes.py reads it.
    criterion_labels = models.JSONField(default=dict, blank=True)
    criteria_labelled_under = models.ForeignKey(
        Version, models.PROTECT, null=True, related_name="+", db_index=False
    )
    # {heading: value}. No model or rater is ever shown them.
    groups = models.JSONField(default=dict, blank=True)
    # A digest of an erased response's own id, so that importing its sheet again does not bring it back.
    erased_id_key = models.CharField(max_length=32, blank=True, editable=False)
    # Shared with its copies in other items, and with the conversation that it came from, for erasing.
    lineage = models.UUIDField(default=uuid4, editable=False)
    erased = models.BooleanField(default=False)
    sealed = models.BooleanField(default=False)
    # It has been in a working run or was revealed, so it can never be sealed.
    exposed = models.BooleanField(default=False)
    edition = models.PositiveIntegerField(default=1)
    # A person changed its text, label or optional columns, so an import replaces them only when asked to.
    edited_here = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)
    archived_at = models.DateTimeField(null=True)

    objects = UnsealedManager.from_queryset(ResponseQuerySet)()
    with_sealed = ResponseQuerySet.as_manager()

    class Meta:
        constraints = [
            models.CheckConstraint(condition=models.Q(label__in=["", *LABELS]), name="known_label"),
            models.CheckConstraint(
                condition=models.Q(sealed=False) | models.Q(exposed=False), name="sealed_is_unseen"
            ),
            models.UniqueConstraint(
                fields=["item", "external_id"],
                condition=~models.Q(external_id=""),
                name="one_response_per_id",
            ),
        ]
        indexes = [
            models.Index(fields=["item", "sealed", "archived_at", "label", "origin", "fingerprint"]),
            models.Index(fields=["fingerprint", "item"]),
            # With the lineage alone, SQLite may prefer to read all of an item's responses.
            models.Index(fields=["lineage", "item"]),
        ]

    def __str__(self) -> str:
        return f"Response {self.pk}"

    def set_content(self, content: Content) -> None:
        super().set_content(content)
        self.fingerprint = content.fingerprint
        self.first_fingerprint = self.first_fingerprint or self.fingerprint

    def reword(self, content: Content) -> None:
        """Replaces the text. Raters never saw the new one, so their labels go, unless it is only respaced."""
        if content.fingerprint != self.fingerprint:
            if self.label_credit:
                self.labeller_name = ""
            self.label_credit = ""
            self.rater_labels = {}
            self.criterion_labels = {}
            self.criteria_labelled_under = None
        self.set_content(content)

    @property
    def labeller(self) -> str:
        return self.labeller_name or (self.labelled_by.name if self.labelled_by else "")

    @property
    def provenance(self) -> str:
        origin = f"Generated by {self.drafted_by}" if self.drafted_by else self.get_origin_display()
        if self.label and self.labeller:
            return f"{origin}, labelled by {self.labeller}"
        return origin + (", model-labelled" if self.label and self.origin == Origin.DEMO else "")


class Embedding(models.Model):
    """A response's vector, computed once for its text and dropped when that text changes."""

    response = models.ForeignKey(Response, models.CASCADE, related_name="embeddings", db_index=False)
    model_name = models.CharField(max_length=300)
    vector = models.BinaryField()
    # The threshold at which its near-duplicates were looked for; null if they must be looked for again.
    compared_at = models.FloatField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["response", "model_name"], name="one_embedding_per_model")
        ]

    def __str__(self) -> str:
        return f"Embedding of response {self.response_id}"


class Pair(models.Model):
    """Two responses that are close in meaning."""

    class Kind(models.TextChoices):
        DUPLICATE = "duplicate", "Same content"
        NUMBERS_DIFFER = "numbers_differ", "Numbers differ"
        MEANING_DIFFERS = "meaning_differs", "Meaning differs"
        CLOSE = "close", "Worded differently"

    item = models.ForeignKey(Item, models.CASCADE, related_name="pairs")
    first = models.ForeignKey(Response, models.CASCADE, related_name="+", db_index=False)
    second = models.ForeignKey(Response, models.CASCADE, related_name="+")
    similarity = models.FloatField()
    kind = models.CharField(max_length=20, choices=Kind.choices)
    both_kept = models.BooleanField(default=False)
    # The two labels that a person saw on keeping both. Their decision covers no other conflict.
    kept_labels = models.CharField(max_length=21, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["first", "second"], name="one_row_per_pair")]

    def __str__(self) -> str:
        return f"Responses {self.first_id} and {self.second_id}"

    @property
    def labels(self) -> str:
        return f"{self.first.label}/{self.second.label}"

    @property
    def is_conflict(self) -> bool:
        return self.kind == self.Kind.DUPLICATE and len({self.first.label, self.second.label} - {""}) == 2


class Survey(models.Model):
    """The slower checks on a set, as they stood at one revision of its item."""

    item = models.OneToOneField(Item, models.CASCADE, related_name="+")
    item_revision = models.PositiveIntegerField()
    shortcuts = models.JSONField(null=True)
    # Response id, x and y, with both from 0 to 1.
    points = models.JSONField()

    def __str__(self) -> str:
        return f"Survey of item {self.item_id}"
