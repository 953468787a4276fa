from typing import Any

from django import template
from django.urls import reverse

from cdp.classes.alerts import alerts_for, classes_with_no_teacher
from cdp.pages.lab_steps import lab_standing
from cdp.pages.steps import TABS, steps_of
from cdp.transfer.demo import sharper_criteria
from cdp.ui.paging import page_of
from datasets.balance import balance_of
from scoring.signoff.standing import standing_of

register = template.Library()


@register.inclusion_tag("pages/step_header.html", takes_context=True)
def item_header(context: template.Context, current: str, swap: bool = False, tab: str = "") -> dict[str, Any]:
    """Shows an item's steps. It is a tag so that apps lower down need not import the apps above them."""
    item = context["item"]
    request = context["request"]
    item.refresh_from_db(fields=["revision"])
    balance = context.get("balance") or balance_of(item)
    standing = context.get("standing") or standing_of(item)
    progress = steps_of(item, balance, standing, request.user)

    page = (request.htmx.current_url_abs_path or request.path).partition("?")[0]
    page = reverse(tab, args=[item.pk]) if tab else page
    action = progress.next_action
    # Someone who is importing or generating is already adding responses.
    if action and current == "responses" and action.url == reverse("responses", args=[item.pk]):
        action = None

    return {
        "title": item.title,
        "is_archived": item.archived_at,
        "steps": progress.steps,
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
    progress = lab_standing(context["workspace"])
    action = progress.next_action
    is_elsewhere = action and action.url != context["request"].path
    return {
        "title": "Hint lab",
        "steps": progress.steps,
        "action": is_elsewhere and action,
        "current": current,
    }


@register.simple_tag(takes_context=True)
def navigation(context: template.Context) -> list[tuple[str, str, bool]]:
    """The top bar's links, and which one the page belongs under."""
    request = context["request"]
    membership = getattr(request, "membership", None) or request.user.only_membership
    pages = [("workspace", membership.workspace.name)] if membership else []
    if membership and membership.may_teach:
        pages.append(("classes", "Classes"))
    if membership and membership.may_create:
        pages += [("dashboard", "Dashboard"), ("lab_cases", "Hint lab")]
    if membership and membership.may_manage:
        pages += [("members", "Members"), ("workspace_settings", "Settings")]

    links = [(reverse(name, args=[membership.workspace_id]), title) for name, title in pages]
    links = links or [(reverse("home"), "Home")]
    if request.user.is_site_admin:
        links.append((reverse("connections"), "Models"))

    current = max((url for url, _ in links if request.path.startswith(url)), key=len, default="")
    return [(url, title, url == current != "/") for url, title in links]


@register.inclusion_tag("classes/alerts.html", takes_context=True)
def class_alerts(context: template.Context) -> dict[str, Any]:
    """The unread alerts of this person's classes, and for an admin the classes that have no teacher."""
    request = context["request"]
    return {
        "alerts": page_of(request, alerts_for(request.user), 5, name="pupils"),
        "untaught": classes_with_no_teacher(request.membership),
    }


register.simple_tag(sharper_criteria)
