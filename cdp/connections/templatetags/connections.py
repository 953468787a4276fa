from typing import Any

from django import template
from django.template.loader import render_to_string

from cdp.accounts.models import User
from cdp.connections.choices import has_working_connection, local_model_is_on
from cdp.connections.local_model.panel import panel_context

register = template.Library()
PANEL = "connections/local_model.html"


@register.inclusion_tag(PANEL)
def local_model_panel(user: User) -> dict[str, Any]:
    return panel_context(user)


@register.simple_tag
def offer_local_model(user: User) -> str:
    """The same panel, for as long as there is no language model to choose."""
    if has_working_connection() or local_model_is_on():
        return ""
    return render_to_string(PANEL, panel_context(user))


register.simple_tag(local_model_is_on)
