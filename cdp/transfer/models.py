from django.db import models

from items.models import Item


class LastImport(models.Model):
    """What a bank's sheet last said of an item. It tells an edit made here from a change in the sheet."""

    item = models.OneToOneField(Item, models.CASCADE, related_name="+")
    # A digest of each part that the sheet had, by the part's name.
    digests = models.JSONField()

    def __str__(self) -> str:
        return f"Last import of item {self.item_id}"
