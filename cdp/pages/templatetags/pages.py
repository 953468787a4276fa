from typing import Any

from django import template
from django.urls import reverse

from cdp.pages.demo import sharper_criteria
from cdp.pages.lab_steps import lab_standing
from cdp.pages.steps import TABS, standing_of
from datasets.balance import balance_of

register = template.Library()


@register.inclusion_tag("pages/step_header.html", takes_context=True)
def item_header(context: template.Context, current: str, swap: bool = False, tab: str = "") -> dict[str, Any]:
    """A tag, so that apps lower down can show an item's steps without importing the apps above them."""
    item, request = context["item"], context["request"]
    item.refresh_from_db(fields=["revision"])
    balance = context.get("balance") or balance_of(item)
    standing = standing_of(item, balance)
    page = (request.htmx.current_url_abs_path or request.path).partition("?")[0]
    page = reverse(tab, args=[item.pk]) if tab else page
    action = standing.next_action
    return {
        "title": item.title,
        "is_archived": item.archived_at,
        "steps": standing.steps,
        "action": action if action and action.url != page else None,
        "current": current,
        "page": page,
        "tabs": [
            (reverse(name, args=[item.pk]), title, balance.unlabelled if name == "review" else 0)
            for name, title in TABS.get(current, [])
        ],
        "swap": swap,
    }


@register.inclusion_tag("pages/step_header.html", takes_context=True)
def lab_header(context: template.Context, current: str) -> dict[str, Any]:
    standing = lab_standing(context["workspace"])
    action = standing.next_action
    is_elsewhere = action and action.url != context["request"].path
    return {
        "title": "Hint lab",
        "steps": standing.steps,
        "action": is_elsewhere and action,
        "current": current,
    }


register.simple_tag(sharper_criteria)
