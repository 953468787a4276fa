"""What the local model's panel says, wherever it is shown."""

from typing import Any

from django.conf import settings
from django.utils.text import get_text_list

from cdp.accounts.models import User
from cdp.connections.choices import LOCAL, has_working_connection
from cdp.connections.dependents import in_words, local_dependents
from cdp.connections.local_model.holding import NOBODY_HOLDS_IT, is_held
from cdp.connections.models import LocalOffer, OfferState
from cdp.local.fetching import folder_of, known_size
from cdp.local.needs import gigabytes, memory_for

MOST_ADMINS_NAMED = 3


def panel_context(user: User) -> dict[str, Any]:
    offer = LocalOffer.current().first() or LocalOffer(state=OfferState.OFF)
    size = known_size(settings.LOCAL_MODEL)
    admins = User.objects.filter(is_site_admin=True, is_active=True).order_by("pk")[:MOST_ADMINS_NAMED]
    return {
        "user": user,
        "name": LOCAL.name,
        "offer": offer,
        "is_here": bool(folder_of(settings.LOCAL_MODEL)),
        "size": size and gigabytes(size),
        "memory": size and gigabytes(memory_for(size)),
        "progress": f"{gigabytes(offer.bytes_here)} of {gigabytes(offer.bytes_in_all)}",
        "waiting": "" if is_held() else NOBODY_HOLDS_IT,
        "has_connection": has_working_connection(),
        "admins": "" if user.is_site_admin else get_text_list([admin.name for admin in admins]),
        "in_use_by": in_words(local_dependents()) if user.is_site_admin and offer.is_on else "",
    }
