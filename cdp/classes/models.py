import secrets
from datetime import datetime
from zoneinfo import ZoneInfo

from django.db import models
from django.db.models.functions import Coalesce, Greatest
from django.db.models.signals import post_delete, post_save
from django.dispatch import Signal, receiver
from django.urls import reverse
from django.utils import timezone

from cdp.accounts.models import Membership, User, Workspace
from cdp.classes.codes import LENGTH, as_printed, new_code
from proctor.models import Conversation, Link
from scoring.models import Approval

MAX_NAME_CHARACTERS = 100
MOST_PUPILS = 200
MOST_ITEMS = 20


def new_assignment_token() -> str:
    return secrets.token_urlsafe(9)


def last_use() -> Greatest:
    """For a query of classes: when each last gained a pupil or has work open, whichever is later."""
    own = {"school_class": models.OuterRef("pk")}
    closing = Assignment.objects.filter(**own).order_by("-closes_at").values("closes_at")[:1]
    joining = Pupil.objects.filter(**own).order_by("-created_at").values("created_at")[:1]
    return Greatest(Coalesce(closing, "created_at"), Coalesce(joining, "created_at"))


class SchoolClass(models.Model):
    workspace = models.ForeignKey(Workspace, models.PROTECT, related_name="classes")
    name = models.CharField(max_length=MAX_NAME_CHARACTERS)
    teachers = models.ManyToManyField(User, related_name="classes")
    created_at = models.DateTimeField(auto_now_add=True)
    archived_at = models.DateTimeField(null=True)

    class Meta:
        verbose_name = "class"
        verbose_name_plural = "classes"

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("class", args=[self.pk])

    def lock(self) -> None:
        """Makes others who lock this class wait until this transaction ends, and reads it afresh."""
        self.refresh_from_db(from_queryset=SchoolClass.objects.select_for_update(no_key=True))

    @property
    def current_pupils(self) -> "models.QuerySet[Pupil]":
        return self.pupils.filter(removed_at=None)


class Pupil(models.Model):
    school_class = models.ForeignKey(SchoolClass, models.CASCADE, related_name="pupils")
    name = models.CharField(max_length=MAX_NAME_CHARACTERS)
    # The school's own id or email for them, by which a gradebook matches their marks.
    reference = models.CharField("school's id", max_length=MAX_NAME_CHARACTERS, blank=True)
    code = models.CharField(max_length=LENGTH, unique=True, default=new_code, editable=False)
    # Recent wrong codes that began like theirs, and when the first of those came.
    wrong_tries = models.PositiveSmallIntegerField(default=0, editable=False)
    wrong_since = models.DateTimeField(null=True, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)
    # A removed pupil's code opens nothing, and their work is kept but not shown.
    removed_at = models.DateTimeField(null=True)

    class Meta:
        # As the teacher listed them, which is usually the order of the register.
        ordering = ["pk"]

    def __str__(self) -> str:
        # Never the name, since this reaches logs.
        return f"Pupil {self.pk}"

    @property
    def printed_code(self) -> str:
        return as_printed(self.code)


class Assignment(models.Model):
    school_class = models.ForeignKey(SchoolClass, models.CASCADE, related_name="assignments")
    title = models.CharField(max_length=MAX_NAME_CHARACTERS)
    token = models.CharField(max_length=32, unique=True, default=new_assignment_token, editable=False)
    # Each of its links expires at the same moment.
    closes_at = models.DateTimeField()
    time_zone = models.CharField(max_length=64, default="UTC")
    feedback_released_at = models.DateTimeField(null=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("assignment", args=[self.pk])

    @property
    def pupils_url(self) -> str:
        return reverse("homework", args=[self.token])

    @property
    def is_open(self) -> bool:
        return timezone.now() < self.closes_at

    @property
    def has_feedback(self) -> bool:
        return self.feedback_released_at is not None and not self.is_open

    @property
    def closes_locally(self) -> datetime:
        """The closing time on the teacher's clock. It has no zone, so that templates leave it as it is."""
        return timezone.make_naive(self.closes_at, ZoneInfo(self.time_zone))


class SetItem(models.Model):
    """One item of an assignment. Its link's bot is pinned to the approval."""

    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="set_items", db_index=False)
    # From 1.
    position = models.PositiveSmallIntegerField()
    link = models.OneToOneField(Link, models.PROTECT, related_name="set_item")
    approval = models.ForeignKey(Approval, models.PROTECT, related_name="+")

    class Meta:
        ordering = ["position"]
        constraints = [
            models.UniqueConstraint(fields=["assignment", "position"], name="one_item_per_position")
        ]

    def __str__(self) -> str:
        return f"Item {self.position} of assignment {self.assignment_id}"


class PupilWork(models.Model):
    """Ties a conversation to its pupil. The conversation itself knows no name or code."""

    pupil = models.ForeignKey(Pupil, models.CASCADE, related_name="work", db_index=False)
    set_item = models.ForeignKey(SetItem, models.CASCADE, related_name="work")
    conversation = models.OneToOneField(Conversation, models.PROTECT, related_name="pupil_work")
    # The names that the pupil typed. The conversation holds "[name A]" for the first, and so on.
    typed_names = models.JSONField(default=list, editable=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["pupil", "set_item"], name="one_try_at_each_item")]

    def __str__(self) -> str:
        return f"Work {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("pupil_work", args=[self.pk])


class Override(models.Model):
    """A teacher's own verdict. It is kept apart from the scorer's, so that neither changes the other."""

    work = models.ForeignKey(PupilWork, models.CASCADE, related_name="overrides", db_index=False)
    # Its number among the pinned criteria, from 1.
    criterion = models.PositiveSmallIntegerField()
    met = models.BooleanField()
    by = models.ForeignKey(User, models.PROTECT, related_name="+")
    at = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["work", "criterion"], name="one_override_per_verdict")]

    def __str__(self) -> str:
        return f"Override of criterion {self.criterion} in work {self.work_id}"


@receiver([post_save, post_delete], sender=Membership)
def _leave_classes(instance: Membership, signal: Signal, **_: object) -> None:
    """A teacher who leaves or becomes a rater loses their classes for good, wherever that was done."""
    if signal is post_delete or not instance.may_teach:
        taught = SchoolClass.teachers.through.objects.filter(schoolclass__workspace=instance.workspace_id)
        taught.filter(user=instance.user_id).delete()
