from typing import Any

from django import template

from cdp.pages.demo import sharper_criteria
from cdp.pages.steps import standing_of

register = template.Library()


@register.inclusion_tag("pages/item_header.html", takes_context=True)
def item_header(context: template.Context, current: str, swap: bool = False) -> dict[str, Any]:
    """A tag, so that apps lower down can show an item's steps without importing the apps above them."""
    item, request = context["item"], context["request"]
    item.refresh_from_db(fields=["revision"])
    standing = standing_of(item, context.get("balance"))
    page = (request.htmx.current_url_abs_path or request.path).partition("?")[0]
    action = standing.next_action
    return {
        "item": item,
        "steps": standing.steps,
        "action": action if action and action.url != page else None,
        "current": current,
        "swap": swap,
    }


register.simple_tag(sharper_criteria)
