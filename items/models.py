from typing import Any

from django.db import models
from django.urls import reverse
from django.utils import timezone

from cdp.accounts.models import User, Workspace
from cdp.text.languages import ENGLISH, LANGUAGE_NAMES
from items.asking import ANSWER_FIRST, ASKS_FOR_NAMES

# What a creator writes. The form, item files, bundles and copies all take their fields from this list.
TEXT_FIELDS = ("title", "problem", "answer", "standard_code", "grade", "figure_description")
# Those, and what a creator chooses.
DESCRIBING_FIELDS = (*TEXT_FIELDS, "language", "asks_for")
MAX_ID_CHARACTERS = 100
MAX_TAG_CHARACTERS = 40
MOST_TAGS = 20
MAX_COMMENT_CHARACTERS = 4000


class Figure(models.Model):
    """Never changed once stored, so copies of an item can share it."""

    content = models.BinaryField()
    media_type = models.CharField(max_length=20)

    def __str__(self) -> str:
        return f"Figure {self.pk}"


class Item(models.Model):
    workspace = models.ForeignKey(Workspace, models.PROTECT, related_name="items")
    # The id that the team's own bank knows it by.
    external_id = models.CharField(max_length=MAX_ID_CHARACTERS, blank=True)
    title = models.CharField(max_length=200)
    problem = models.TextField()
    answer = models.TextField(blank=True)
    standard_code = models.CharField(max_length=40, blank=True)
    grade = models.CharField(max_length=20, blank=True)
    figure = models.ForeignKey(Figure, models.PROTECT, null=True, related_name="+")
    figure_description = models.TextField(blank=True)
    # What its students read, and ProctorBot writes.
    language = models.CharField(max_length=8, choices=LANGUAGE_NAMES, default=ENGLISH)
    asks_for = models.CharField(max_length=20, choices=ASKS_FOR_NAMES, default=ANSWER_FIRST)
    demo_name = models.CharField(max_length=40, blank=True)
    # Counts saves of the item's own form, so that a stale form can be told.
    edition = models.PositiveIntegerField(default=1)
    # Counts every change that could alter a run: the item's text, its criteria, its labelled responses.
    revision = models.PositiveIntegerField(default=1)
    # Whom to ask about it. It gives no rights, and stays when that person leaves, until it is handed over.
    owner = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    updated_at = models.DateTimeField(auto_now=True)
    archived_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=models.Q(figure=None) | ~models.Q(figure_description=""), name="figure_is_described"
            ),
            models.UniqueConstraint(
                fields=["workspace", "external_id"],
                condition=~models.Q(external_id=""),
                name="one_item_per_id",
            ),
        ]

    def __str__(self) -> str:
        return self.title

    def save(self, *args: Any, **options: Any) -> None:
        self.owner_id = self.owner_id or self.created_by_id
        super().save(*args, **options)

    def get_absolute_url(self) -> str:
        return reverse("item", args=[self.pk])

    @property
    def asks_for_answer(self) -> bool:
        return self.asks_for == ANSWER_FIRST


class Tag(models.Model):
    item = models.ForeignKey(Item, models.CASCADE, related_name="tags", db_index=False)
    name = models.CharField(max_length=MAX_TAG_CHARACTERS)

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["item", "name"], name="one_tag_per_name")]

    def __str__(self) -> str:
        return self.name


class Comment(models.Model):
    item = models.ForeignKey(Item, models.CASCADE, related_name="comments")
    author = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    # For a comment that came in a bundle, whose author has no account here.
    author_name = models.CharField(max_length=100, blank=True)
    # Empty once it is removed.
    text = models.TextField(blank=True)
    key = models.CharField(max_length=64, blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-created_at", "-pk"]

    def __str__(self) -> str:
        return f"Comment {self.pk}"

    @property
    def writer(self) -> str:
        return self.author.name if self.author else self.author_name


class Deed(models.TextChoices):
    """What an event records, with its sentence in the item's history."""

    COPIED = "copied", "Copied it from “{name}”"
    UNBUNDLED = "unbundled", "Imported it from a bundle"
    EDITED = "edited", "Edited the item"
    ARCHIVED = "archived", "Archived it"
    RESTORED = "restored", "Restored it"
    HANDED_OVER = "handed_over", "Made {name} the owner"
    TAGGED = "tagged", "Added the tag “{name}”"
    UNTAGGED = "untagged", "Removed the tag “{name}”"
    COMMENT_REMOVED = "comment_removed", "Removed a comment by {name}"
    LINK_MADE = "link_made", "Made the link “{name}”, to version {version}"
    LINK_CLOSED = "link_closed", "Closed the link “{name}”"

    ADDED = "added", "Added {responses}"
    IMPORTED = "imported", "Imported {responses}"
    GENERATED = "generated", "Generated {responses}"
    COLLECTED = "collected", "Added {responses} from conversations"
    UPDATED = "updated", "Updated {responses} by importing"
    LABELLED = "labelled", "Labelled {responses}"
    RELABELLED = "relabelled", "Relabelled {responses}"
    LABELS_KEPT = "labels_kept", "Confirmed the labels of {responses}"
    REWORDED = "reworded", "Edited the text of {responses}"
    CORRECTED = "corrected", "Edited the other labels or details of {responses}"
    REMOVED = "removed", "Removed {responses}"
    PUT_BACK = "put_back", "Put back {responses}"
    ERASED = "erased", "Erased {responses}"
    SEALED = "sealed", "Sealed {responses}"
    REVEALED = "revealed", "Revealed the sealed set of {responses}"


class Event(models.Model):
    """One line of an item's history. It is never changed, and holds no student's text."""

    item = models.ForeignKey(Item, models.CASCADE, related_name="events")
    # A Deed. They are not its choices, or rewording a sentence would need a migration.
    deed = models.CharField(max_length=20)
    by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", db_index=False)
    at = models.DateTimeField(default=timezone.now)
    response_ids = models.JSONField(default=list)
    # For an edit, each changed field's text before and after.
    details = models.JSONField(default=dict)

    def __str__(self) -> str:
        return f"Event {self.pk}"


def text_fields() -> list[models.Field]:
    """The model's definition of each of TEXT_FIELDS."""
    return [field for field in Item._meta.fields if field.name in TEXT_FIELDS]
