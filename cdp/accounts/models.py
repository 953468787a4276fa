from typing import Any, ClassVar

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models.functions import Lower
from django.urls import reverse
from django.utils import timezone

from cdp.stats.readiness import Targets

USUAL_SIMILARITY = 0.85
SHARE = [MinValueValidator(0.01), MaxValueValidator(0.99)]


class UserManager(BaseUserManager["User"]):
    def get_by_natural_key(self, username: str | None) -> "User":
        return self.get(email__iexact=username)

    def create_user(self, email: str, password: str | None, **fields: Any) -> "User":
        user = self.model(email=email.lower(), **fields)
        user.set_password(password)
        user.save()
        return user

    def create_superuser(self, email: str, password: str | None, **fields: Any) -> "User":
        return self.create_user(email, password, is_site_admin=True, **fields)


class User(AbstractBaseUser):
    email = models.EmailField(unique=True)
    name = models.CharField(max_length=100)
    is_active = models.BooleanField("active", default=True, help_text="Clear this to stop them signing in.")
    is_site_admin = models.BooleanField("site admin", default=False)

    objects: ClassVar[UserManager] = UserManager()

    USERNAME_FIELD = EMAIL_FIELD = "email"
    REQUIRED_FIELDS = ["name"]

    class Meta:
        constraints = [
            models.UniqueConstraint(
                Lower("email"),
                name="one_account_per_email",
                violation_error_message="That email already has an account.",
            )
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def workspaces(self) -> "models.QuerySet[Workspace]":
        return Workspace.objects.filter(memberships__user=self).order_by("name")

    @property
    def only_membership(self) -> "Membership | None":
        memberships = list(self.memberships.select_related("workspace")[:2])
        return memberships[0] if len(memberships) == 1 else None

    # Django admin asks these three; site admins may do everything there and nobody else anything.
    @property
    def is_staff(self) -> bool:
        return self.is_site_admin

    def has_perm(self, perm: str, obj: object = None) -> bool:
        return self.is_site_admin

    def has_module_perms(self, app_label: str) -> bool:
        return self.is_site_admin


class Workspace(models.Model):
    name = models.CharField(max_length=100)
    mcc_target = models.FloatField("lowest MCC", default=Targets().mcc, validators=SHARE)
    fpr_target = models.FloatField("highest false positive rate", default=Targets().fpr, validators=SHARE)
    kappa_target = models.FloatField("lowest kappa", default=Targets().kappa, validators=SHARE)
    similarity_threshold = models.FloatField(
        "near-duplicate threshold",
        default=USUAL_SIMILARITY,
        validators=[MinValueValidator(0.5), MaxValueValidator(1)],
        help_text="Responses at least this alike are shown as a pair. The usual value is 0.85.",
    )
    monthly_cost_cap = models.FloatField(
        "monthly cap in US dollars",
        null=True,
        blank=True,
        validators=[MinValueValidator(0)],
        help_text="Optional. Jobs pause, and students get neutral questions, before it would be passed.",
    )
    monthly_call_cap = models.PositiveIntegerField(
        "monthly cap on calls",
        null=True,
        blank=True,
        help_text="Optional. This one also holds for models with no known price.",
    )
    needs_second_person = models.BooleanField(
        "a second person must approve",
        default=False,
        help_text=(
            "Nobody can approve criteria or wording that they wrote, and new links need an approval. "
            "Earlier approvals and links stay as they are."
        ),
    )
    # How long students' text is kept. No form may set these but the one that says what they will erase.
    retention_days = models.PositiveSmallIntegerField(null=True, editable=False)
    retention_covers_imports = models.BooleanField(default=False, editable=False)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("workspace", args=[self.pk])

    def lock(self) -> None:
        """Makes others who lock this workspace wait until this transaction ends."""
        Workspace.objects.select_for_update(no_key=True).get(pk=self.pk)

    @property
    def targets(self) -> Targets:
        return Targets(self.mcc_target, self.fpr_target, self.kappa_target)


class Role(models.IntegerChoices):
    """Each role may do everything that the lower ones may."""

    RATER = 1
    TEACHER = 2
    CREATOR = 3
    ADMIN = 4, "Workspace admin"


class MembershipQuerySet(models.QuerySet["Membership"]):
    def active_admins(self) -> "MembershipQuerySet":
        return self.filter(role=Role.ADMIN, user__is_active=True)


class Membership(models.Model):
    workspace = models.ForeignKey(Workspace, models.PROTECT, related_name="memberships")
    user = models.ForeignKey(User, models.PROTECT, related_name="memberships")
    role = models.PositiveSmallIntegerField(choices=Role.choices)

    objects = MembershipQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["workspace", "user"], name="one_role_per_workspace")]

    def __str__(self) -> str:
        return f"{self.user} in {self.workspace}"

    @property
    def may_teach(self) -> bool:
        return self.role >= Role.TEACHER

    @property
    def may_create(self) -> bool:
        return self.role >= Role.CREATOR

    @property
    def may_manage(self) -> bool:
        return self.role >= Role.ADMIN


class Invitation(models.Model):
    workspace = models.ForeignKey(Workspace, models.PROTECT, related_name="invitations")
    role = models.PositiveSmallIntegerField(choices=Role.choices)
    note = models.CharField("for", max_length=100, blank=True)
    email = models.EmailField(blank=True)
    # With the site's secret key it gives the link, so it is kept only until that has been emailed.
    key_to_email = models.CharField(max_length=80, blank=True, editable=False)
    token_hash = models.CharField(max_length=64, unique=True, editable=False)
    created_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    expires_at = models.DateTimeField()
    accepted_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")

    def __str__(self) -> str:
        return f"Invitation to {self.workspace}"

    @property
    def topic(self) -> str:
        return f"invitation {self.pk}"


class Delivery(models.Model):
    """Whether one email has gone to one address. Its words are not stored."""

    topic = models.CharField(max_length=100)
    address = models.EmailField()
    # When it may next be tried.
    due_at = models.DateTimeField(default=timezone.now)
    sent_at = models.DateTimeField(null=True)
    was_refused = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["topic", "address"], name="one_email_on_each_topic")]

    def __str__(self) -> str:
        return self.topic


class ApiToken(models.Model):
    """Lets a program act as a person. Only its digest is stored."""

    user = models.ForeignKey(User, models.PROTECT, related_name="api_tokens")
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    # Its last characters, by which its owner can tell which token a program holds.
    ending = models.CharField(max_length=4, editable=False)
    scoring_only = models.BooleanField("limited to scoring", default=False)
    created_at = models.DateTimeField(auto_now_add=True)
    last_used_at = models.DateTimeField("last used", null=True)
    revoked_at = models.DateTimeField(null=True)

    class Meta:
        verbose_name = "API token"

    def __str__(self) -> str:
        return self.name
