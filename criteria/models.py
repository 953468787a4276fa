from typing import Any

from django.db import models

from cdp.accounts.models import User
from items.models import Item

MOST_CRITERIA = 7
MAX_CRITERION_CHARACTERS = 4000
MAX_NOTE_CHARACTERS = 200


class Version(models.Model):
    """An item's criteria at one moment. Never changed: an edit or a restore adds a version."""

    item = models.ForeignKey(Item, models.PROTECT, related_name="versions")
    number = models.PositiveIntegerField()
    criteria = models.JSONField()
    # One for each criterion. It is unique in the item, and follows its criterion from version to version.
    criterion_ids = models.JSONField(default=list)
    guidance = models.TextField(blank=True)
    note = models.CharField(max_length=MAX_NOTE_CHARACTERS, blank=True)
    author = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    # For a version that came in a bundle, whose author has no account here.
    author_name = models.CharField(max_length=100, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        verbose_name = "criteria version"
        ordering = ["-number"]
        constraints = [models.UniqueConstraint(fields=["item", "number"], name="one_version_per_number")]

    def __str__(self) -> str:
        return f"Version {self.number}"

    def save(self, **options: Any) -> None:
        self.criterion_ids = self.criterion_ids or list(range(1, len(self.criteria) + 1))
        super().save(**options)

    @property
    def writer(self) -> str:
        return self.author.name if self.author else self.author_name
