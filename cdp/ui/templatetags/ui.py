from collections.abc import Sequence
from datetime import datetime

from django import template
from django.utils import timezone
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString, mark_safe

from cdp.ui.diff import Piece
from cdp.ui.maths import render

register = template.Library()

_DIFF_TAGS = {"same": "span", "removed": "del", "added": "ins"}


@register.filter
def maths(text: str) -> SafeString:
    return format_html('<span class="text">{}</span>', render(str(text)))


@register.filter
def marked(pieces: list[Piece]) -> SafeString:
    inner = format_html_join("", "<{0}>{1}</{0}>", ((mark_safe(_DIFF_TAGS[p.kind]), p.text) for p in pieces))
    return format_html('<span class="text">{}</span>', inner)


@register.filter
def figure(value: float | None, as_percent: bool = False) -> str:
    if as_percent:
        return percent(value)
    return "undefined" if value is None else f"{value:z.2f}"


@register.filter
def percent(share: float | None, places: int = 0) -> str:
    return "undefined" if share is None else f"{share:z.{places}%}"


@register.filter
def dollars(cost: float | None) -> str:
    if cost is None:
        return "unknown"
    return "under $0.01" if 0 < cost < 0.01 else f"${cost:,.2f}"


@register.filter
def along(share: float) -> str:
    """A position on an SVG scale from 0 to 1."""
    return f"{min(max(share, 0), 1):.1%}"


@register.filter
def up(share: float) -> str:
    """The same, on a scale that rises: SVG counts from the top."""
    return along(1 - share)


@register.filter
def signed(value: float | None, as_percent: bool = False) -> str:
    return "undefined" if value is None else format(value, "+z.0%" if as_percent else "+z.2f")


@register.filter
def p_value(value: float | None) -> str:
    if value is None:
        return ""
    return "p < 0.001" if value < 0.001 else f"p = {value:.3f}"


@register.filter
def at(things: Sequence, index: int) -> object:
    return things[index]


@register.filter
def seconds_since(moment: datetime) -> int:
    return int((timezone.now() - moment).total_seconds())


@register.filter
def having(things: Sequence, attribute: str) -> list:
    return [thing for thing in things if getattr(thing, attribute)]
