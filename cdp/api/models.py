from django.db import models

from cdp.accounts.models import User


class Receipt(models.Model):
    """What came of a request that had an idempotency key. It holds no text."""

    user = models.ForeignKey(User, models.CASCADE, related_name="+", db_index=False)
    key_digest = models.CharField(max_length=64)
    # Keyed with the idempotency key, which is not stored, so no guess at the body can be checked against it.
    request_digest = models.CharField(max_length=64)
    # Ids and counts.
    outcome = models.JSONField()
    created_at = models.DateTimeField(auto_now_add=True, db_index=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "key_digest"], name="one_receipt_per_key")]

    def __str__(self) -> str:
        return f"Receipt {self.pk}"
