"""One worker holds the local model for the rest, since each copy takes gigabytes of memory.

The holder has a lease, which its sweep renews. It alone fetches the model, opens it, and takes the jobs and
turns that are pinned to it. If it dies, the lease lapses and another worker takes over.
"""

import logging
import threading
import time
from contextlib import suppress
from datetime import timedelta

from django.conf import settings
from django.db import Error, connection
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from cdp.connections.choices import LOCAL, Pin, local_model_is_on
from cdp.connections.local_model.switching import switch_on_once_fetched
from cdp.connections.models import LocalOffer, OfferState
from cdp.connections.sharing import worker_name
from cdp.local import fetching, opening, processor
from cdp.outages import seconds_since_outage
from cdp.refusal import Refusal

logger = logging.getLogger(__name__)

# Longer than a unit's, because taking over means opening the model again.
LEASE = timedelta(seconds=12)
MOST_OPENINGS = 3
NOBODY_HOLDS_IT = "No worker holds the local model just now. Its work carries on by itself when one does."

_preparing: threading.Thread | None = None
# When to free the memory if the lease is not renewed, by the monotonic clock.
_close_at = float("inf")


class _NoLongerWanted(Exception):
    """The download was cancelled, or another worker has taken it over."""


def is_held() -> bool:
    """Whether a worker is there to do the local model's work."""
    return _wanted().filter(held_until__gt=timezone.now()).exists()


def may_take(pins: list[Pin]) -> bool:
    """Whether this worker may begin work with these models. Anyone may refuse it, once the model is off."""
    if LOCAL.pin not in pins or not local_model_is_on():
        return True
    return opening.is_open(settings.LOCAL_MODEL) and _held_here().exists()


def was_taken_over(pins: list[Pin]) -> bool:
    """Whether work that is under way here now belongs to another worker."""
    return LOCAL.pin in pins and _wanted().exclude(holder__in=["", worker_name()]).exists()


def sweep() -> None:
    """Takes or renews the lease, and has the model made ready. Without the lease, frees its memory."""
    global _preparing, _close_at
    if not settings.HOLDS_LOCAL_MODEL or not _take_lease():
        # Asked at every sweep, since an opening that was under way may end at any time.
        if time.monotonic() > _close_at and opening.is_open(settings.LOCAL_MODEL):
            opening.close(settings.LOCAL_MODEL)
        return

    # A turn that had begun would only open it again.
    _close_at = time.monotonic() + settings.LOCAL_TURN_SECONDS
    is_ready = opening.is_open(settings.LOCAL_MODEL) and not _being_fetched_here().exists()
    if not is_ready and not (_preparing and _preparing.is_alive()):
        _preparing = threading.Thread(target=_prepare, name="cdp-preparing", daemon=True)
        _preparing.start()


def let_go() -> None:
    """Lets another worker take over at once."""
    LocalOffer.objects.filter(holder=worker_name()).update(holder="", held_until=None, openings=0)


def _wanted() -> QuerySet[LocalOffer]:
    return LocalOffer.current().filter(state__in=LocalOffer.WANTED)


def _held_here() -> QuerySet[LocalOffer]:
    return _wanted().filter(holder=worker_name())


def _being_fetched_here() -> QuerySet[LocalOffer]:
    return _held_here().filter(state=OfferState.DOWNLOADING)


def _take_lease() -> bool:
    now = timezone.now()
    free = Q(holder=worker_name()) | Q(held_until=None)
    # Just after an outage, the holder has had no chance to renew.
    if seconds_since_outage() > LEASE.total_seconds():
        free |= Q(held_until__lt=now)
    mine = _wanted().filter(free)
    # Looking first spares SQLite a write each second.
    return mine.exists() and bool(mine.update(holder=worker_name(), held_until=now + LEASE))


def _prepare() -> None:
    # If the database is lost, the next sweep begins again.
    with suppress(_NoLongerWanted, Error):
        try:
            if _being_fetched_here().exists():
                fetching.fetch(settings.LOCAL_MODEL, _note_progress)
            _open()
            switch_on_once_fetched()
        except fetching.DownloadCutOff as cause:
            _held_here().update(cause=f"{cause} It is tried again by itself.")
            connection.close()
            time.sleep(opening.RETRY_SECONDS)
        except fetching.CannotOpen as cause:
            # One failure may be chance, and must not stop a class. The next sweep tries again.
            logger.exception("The local model could not be opened")
            if _held_here().filter(openings__gte=MOST_OPENINGS).exists():
                _stop(str(cause))
        except Refusal as cause:
            _stop(str(cause))
        except (_NoLongerWanted, Error):
            raise
        except Exception:
            logger.exception("The local model could not be made ready")
            _stop("Something unexpected went wrong. The server's log has the details.")
    connection.close()


def _note_progress(bytes_here: int, bytes_in_all: int) -> None:
    _being_fetched_here().filter(bytes_here__lt=bytes_here).update(cause="")
    if not _being_fetched_here().update(bytes_here=bytes_here, bytes_in_all=bytes_in_all):
        raise _NoLongerWanted


def _open() -> None:
    """Counts its tries, or a model that kills its worker would do so at every start."""
    if not _held_here().filter(openings__lt=MOST_OPENINGS).update(openings=F("openings") + 1):
        raise Refusal(
            "Workers stopped several times while opening the model; they may be short of memory.",
            "keeps_lapsing",
        )
    connection.close()
    processor.submit(fetching.open_fetched, settings.LOCAL_MODEL).result()
    _held_here().update(openings=0)


def _stop(cause: str) -> None:
    _held_here().update(state=OfferState.STOPPED, cause=cause)
