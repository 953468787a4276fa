from django.db import models
from django.urls import reverse

from cdp.accounts.models import User, Workspace


class Round(models.Model):
    """A sample that people label blind: nobody sees another's label, or any model's, until they are done."""

    class Protocol(models.TextChoices):
        ALL = "all", "Everyone labels everything, then you settle disagreements"
        TIE_BREAK = "tie_break", "Two people label each one, and a third breaks ties"

    workspace = models.ForeignKey(Workspace, models.PROTECT, related_name="rounds")
    kind = models.CharField(max_length=20)
    # The item, run or experiment that the sample was drawn from; the kind knows which.
    source_id = models.PositiveBigIntegerField(db_index=True)
    title = models.CharField(max_length=300)
    protocol = models.CharField(max_length=10, choices=Protocol.choices, default=Protocol.ALL)
    is_stratified = models.BooleanField(default=False)
    # Whether raters also tick the criteria that are met.
    has_ticks = models.BooleanField(default=False)
    raters = models.ManyToManyField(User, related_name="rounds")
    # Those who have been shown other labels, or the outcome, and so can no longer change their own.
    unblinded = models.ManyToManyField(User, related_name="+")
    is_open = models.BooleanField(default=True)
    # Of the form that started it, so that sending that form again starts no other.
    form_key = models.CharField(max_length=64, blank=True, default="")
    created_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("round", args=[self.pk])


class Card(models.Model):
    """One thing to label. It points at the text and holds none."""

    round = models.ForeignKey(Round, models.CASCADE, related_name="cards")
    target_id = models.PositiveBigIntegerField(db_index=True)
    # Tells whether the text has been edited since, which voids the card.
    fingerprint = models.CharField(max_length=32, blank=True)
    # Cards in one cluster are not independent. The weight undoes a stratified sample.
    cluster = models.CharField(max_length=40, blank=True)
    weight = models.FloatField(default=1)
    earlier_label = models.CharField(max_length=10, blank=True)
    earlier_labeller = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    # Agreed by all, carried by a tie-break, or settled by a person.
    final_label = models.CharField(max_length=10, blank=True)
    settled_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["round", "target_id"], name="one_card_per_target")]

    def __str__(self) -> str:
        return f"Card {self.pk}"


class Rating(models.Model):
    card = models.ForeignKey(Card, models.CASCADE, related_name="ratings")
    rater = models.ForeignKey(User, models.PROTECT, related_name="+")
    label = models.CharField(max_length=10)
    is_tie_break = models.BooleanField(default=False)
    # In a round that has them: {criterion id: whether it is met}, and the id of the version that was shown.
    ticks = models.JSONField(default=dict, blank=True)
    ticked_under = models.PositiveBigIntegerField(null=True, blank=True)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["card", "rater"], name="one_rating_per_person")]

    def __str__(self) -> str:
        return f"{self.rater}: {self.label}"

    @property
    def ticked_ids(self) -> set[int]:
        return {int(each) for each, is_met in self.ticks.items() if is_met}
