"""The grid's cells. There may be thousands, which is too many for a template to draw quickly."""

from django.urls import reverse
from django.utils.safestring import SafeString, mark_safe

from cdp.classes.marking.marks import ItemMark

_MET = ("met", "✓ Met")
_NOT_MET = ("unmet", "✗ Not met")
_NOT_YET = ("so-far", "… Not yet")
_UNSCORED = ("unscored", "? Unscored")
_TO_MARK = ("unscored", "? To mark")
_CHANGED = " <small>(changed)</small>"
_FLAGGED = " <small>⚑ Flagged</small>"


def cells_of(marks: list[ItemMark]) -> SafeString:
    """Only numbers and our own words go in, so there is nothing to escape."""
    return mark_safe("".join(map(_cells, marks)))


def _cells(mark: ItemMark) -> str:
    width = len(mark.item.criteria)
    if mark.work_id is None:
        return f'<td class="first absent" colspan="{width}">{mark.state}</td>'

    link = f'a href="{reverse("pupil_work", args=[mark.work_id])}"'
    # The keyboard stops once at each conversation. The id lets it keep its place when the grid is renewed.
    first_link = f'{link} id="work-{mark.work_id}"'
    flag = _FLAGGED if mark.flag else ""

    if not mark.verdicts and not mark.overridden:
        tone, words = _UNSCORED if mark.is_unscored else ("so-far", f"… {mark.state}")
        return f'<td class="first {tone}" colspan="{width}"><{first_link}>{words}{flag}</a></td>'

    (tone, words), *others = (_verdict(mark, number) for number in range(1, width + 1))
    cells = [f'<td class="first {tone}"><{first_link}>{words}{flag}</a></td>']
    cells += [f'<td class="{tone}"><{link} tabindex="-1">{words}</a></td>' for tone, words in others]
    return "".join(cells)


def _verdict(mark: ItemMark, number: int) -> tuple[str, str]:
    met = mark.met[number - 1]
    if met is None:
        return _TO_MARK if mark.is_to_mark else _UNSCORED
    if number in mark.overridden:
        tone, words = _MET if met else _NOT_MET
        return tone, words + _CHANGED
    if met:
        return _MET
    return _NOT_YET if mark.is_under_way else _NOT_MET
