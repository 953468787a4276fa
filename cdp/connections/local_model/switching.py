"""Switching the local model on and off. A site admin asks, and a worker does the fetching."""

from django.conf import settings
from django.db import transaction

from cdp.accounts.access import require_site_admin
from cdp.accounts.models import User
from cdp.connections.choices import LOCAL, has_working_connection
from cdp.connections.models import DefaultModel, LocalOffer, ModelRole, OfferState


def ask_for_local_model(*, by: User) -> None:
    """Has it fetched and switched on. A download that had begun carries on."""
    require_site_admin(by)
    LocalOffer.objects.get_or_create(source=settings.LOCAL_MODEL, defaults={"state": OfferState.OFF})
    unwanted = LocalOffer.current().exclude(state__in=LocalOffer.WANTED)
    unwanted.update(state=OfferState.DOWNLOADING, cause="", openings=0)


def switch_off(*, by: User) -> None:
    """Stops the download, or takes the model off offer. Its files are kept."""
    require_site_admin(by)
    LocalOffer.current().update(state=OfferState.OFF, cause="")


@transaction.atomic
def switch_on_once_fetched() -> None:
    """Puts it on offer, unless it was cancelled meanwhile. With no connection it takes every role."""
    awaited = LocalOffer.current().filter(state=OfferState.DOWNLOADING)
    if not awaited.update(state=OfferState.ON, cause="") or has_working_connection():
        return
    # Stored, so that a connection which is added later gets no student's text unasked.
    for role in ModelRole:
        DefaultModel.objects.update_or_create(role=role, defaults={"connection": None, "model": LOCAL.model})
