from datetime import datetime, timedelta

from django import template

from cdp.classes.models import Assignment, SchoolClass, SetItem, last_use
from cdp.classes.offers import warnings_about

register = template.Library()


@register.simple_tag(takes_context=True)
def address_of(context: template.Context, assignment: Assignment) -> str:
    return context["request"].build_absolute_uri(assignment.pupils_url)


@register.simple_tag
def item_warnings(assignment: Assignment) -> list[tuple[SetItem, str]]:
    set_items = list(assignment.set_items.select_related("link__bot__item", "approval__run"))
    return warnings_about(set_items, assignment.school_class.workspace)


@register.filter
def erased_on(school_class: SchoolClass) -> datetime | None:
    """When the workspace's retention period will erase the class, if it is not used again."""
    days = school_class.workspace.retention_days
    if days is None:
        return None
    stored = SchoolClass.objects.annotate(last_use=last_use()).get(pk=school_class.pk)
    return stored.last_use + timedelta(days=days)
