from django.db import models
from django.urls import reverse

from cdp.accounts.models import User, Workspace

# What a creator writes. The form, item files, bundles and copies all take their fields from this list.
TEXT_FIELDS = ("title", "problem", "answer", "standard_code", "grade", "figure_description")
MAX_ID_CHARACTERS = 100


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
    demo_name = models.CharField(max_length=40, blank=True)
    # Counts saves of the item's own form, so that a stale form can be told.
    edition = models.PositiveIntegerField(default=1)
    # Counts every change that could alter a run: the item's text, its criteria, its labelled responses.
    revision = models.PositiveIntegerField(default=1)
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

    def get_absolute_url(self) -> str:
        return reverse("item", args=[self.pk])


def text_fields() -> list[models.Field]:
    """The model's definition of each of TEXT_FIELDS."""
    return [field for field in Item._meta.fields if field.name in TEXT_FIELDS]
