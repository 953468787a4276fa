from django.db import models

from cdp.accounts.models import User
from criteria.models import Version
from datasets.content import LABELS, Content, FollowUp
from items.models import Item

LABEL_CHOICES = [(label, label.capitalize()) for label in LABELS]


class Origin(models.TextChoices):
    WRITTEN = "written", "Written by hand"
    IMPORTED = "imported", "Imported"
    DEMO = "demo", "Model-written"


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
        self.initial_answer, self.explanation = content.initial_answer, content.explanation
        self.follow_ups = [list(follow_up) for follow_up in content.follow_ups]
        self.text_key = content.text_key


class ResponseQuerySet(models.QuerySet["Response"]):
    def kept(self) -> "ResponseQuerySet":
        return self.filter(archived_at=None)

    def labelled(self) -> "ResponseQuerySet":
        """The responses that a run scores."""
        return self.kept().exclude(label="")


class Response(StoredContent):
    item = models.ForeignKey(Item, models.PROTECT, related_name="responses", db_index=False)
    fingerprint = models.CharField(max_length=32, editable=False)
    # As it arrived, so that importing a file again does not bring back a response that was since edited.
    first_fingerprint = models.CharField(max_length=32, editable=False)
    origin = models.CharField(max_length=20, choices=Origin.choices)
    label = models.CharField(max_length=10, choices=LABEL_CHOICES, blank=True)
    labelled_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", db_index=False)
    labelled_under = models.ForeignKey(Version, models.PROTECT, null=True, related_name="+", db_index=False)
    edition = models.PositiveIntegerField(default=1)
    created_at = models.DateTimeField(auto_now_add=True)
    archived_at = models.DateTimeField(null=True)

    objects = ResponseQuerySet.as_manager()

    class Meta:
        constraints = [
            models.CheckConstraint(condition=models.Q(label__in=["", *LABELS]), name="known_label")
        ]
        indexes = [models.Index(fields=["item", "archived_at", "label", "origin", "fingerprint"])]

    def __str__(self) -> str:
        return f"Response {self.pk}"

    def set_content(self, content: Content) -> None:
        super().set_content(content)
        self.fingerprint = content.fingerprint
        self.first_fingerprint = self.first_fingerprint or self.fingerprint

    @property
    def provenance(self) -> str:
        if not self.label:
            return self.get_origin_display()
        if self.labelled_by:
            return f"{self.get_origin_display()}, labelled by {self.labelled_by}"
        return self.get_origin_display() + (", model-labelled" if self.origin == Origin.DEMO else "")
