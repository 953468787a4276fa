"""A class's list of pupils."""

import re
from dataclasses import dataclass
from itertools import count, islice

from django.db import transaction
from django.utils import timezone

from cdp.accounts.models import User
from cdp.classes.access import require_teacher_of
from cdp.classes.codes import new_code
from cdp.classes.models import MAX_NAME_CHARACTERS, MOST_PUPILS, Pupil, SchoolClass
from cdp.classes.name_lists import TOO_MANY, Listed, number_in, read_names, tidy
from cdp.refusal import Refusal

_REPEAT = re.compile(r" \(\d+\)$")


@dataclass(frozen=True)
class Enrolment:
    added: int
    already_here: int
    removed_earlier: int
    # How many were given a number, because another has their name.
    namesakes: int


@transaction.atomic
def add_pupils(school_class: SchoolClass, pasted: str, *, had: int | None = None, by: User) -> Enrolment:
    """Adds those of a pasted list who are new, or a number of pupils to the `had` that were shown."""
    require_teacher_of(by, school_class)
    school_class.lock()
    present = list(school_class.current_pupils)
    removed = list(school_class.pupils.exclude(removed_at=None))
    taken = {pupil.name.casefold() for pupil in present + removed}

    number = number_in(pasted)
    if number is None:
        listed = read_names(pasted)
    elif had not in (None, len(present)):
        raise Refusal("The list had changed, so nobody was added. Check it, and add them again.", "stale")
    else:
        listed = _nameless(number, taken)

    absent = _match_up(present, listed)
    new = _match_up(removed, absent)
    _check_room(len(present) + len(new))
    pupils = [
        Pupil(school_class=school_class, name=_told_apart(each.name, taken), reference=each.reference)
        for each in new
    ]
    Pupil.objects.bulk_create(pupils)
    namesakes = sum(pupil.name != each.name for pupil, each in zip(pupils, new, strict=True))
    return Enrolment(len(new), len(listed) - len(absent), len(absent) - len(new), namesakes)


@transaction.atomic
def rename_pupil(pupil: Pupil, *, name: str, reference: str, by: User) -> None:
    """Changes their name and the school's id for them. Their code and work stay."""
    _lock(pupil, by)
    others = pupil.school_class.pupils.exclude(pk=pupil.pk).values_list("name", flat=True)
    if tidy(name).casefold() in map(str.casefold, others):
        raise Refusal("Another pupil has that name. Add an initial, to tell them apart.", "name_taken")
    pupil.name, pupil.reference = tidy(name), reference
    pupil.save(update_fields=["name", "reference"])


@transaction.atomic
def give_new_code(pupil: Pupil, *, replacing: str, by: User) -> None:
    """Replaces the code that was shown, which then opens nothing, even on a device that is using it."""
    _lock(pupil, by)
    if pupil.code != replacing:
        raise Refusal("They had just been given a new code, so it was not changed again.", "stale")
    Pupil.objects.filter(pk=pupil.pk).update(code=new_code(), wrong_tries=0, wrong_since=None)


@transaction.atomic
def remove_pupil(pupil: Pupil, *, by: User) -> None:
    """Takes them off the list, and stops their code. Their work is kept."""
    _lock(pupil, by)
    if pupil.removed_at:
        raise Refusal("They were already removed.", "removed")
    Pupil.objects.filter(pk=pupil.pk).update(removed_at=timezone.now())


@transaction.atomic
def put_back_pupil(pupil: Pupil, *, by: User) -> None:
    """Returns a removed pupil to the list, with their code and work."""
    _lock(pupil, by)
    if not pupil.removed_at:
        raise Refusal("They are already in the class.", "not_removed")
    _check_room(pupil.school_class.current_pupils.count() + 1)
    Pupil.objects.filter(pk=pupil.pk).update(removed_at=None)


def _lock(pupil: Pupil, by: User) -> None:
    require_teacher_of(by, pupil.school_class)
    pupil.school_class.lock()
    pupil.refresh_from_db(fields=["code", "removed_at"])


def _check_room(size: int) -> None:
    if size > MOST_PUPILS:
        raise Refusal(TOO_MANY, "too_many")


def _nameless(number: int, taken: set[str]) -> list[Listed]:
    if number == 0:
        raise Refusal("Type a number above 0, or paste the names.", "no_names")
    _check_room(number)
    free = (f"Pupil {each}" for each in count(1) if f"pupil {each}" not in taken)
    return [Listed(name) for name in islice(free, number)]


def _match_up(present: list[Pupil], listed: list[Listed]) -> list[Listed]:
    """Returns those who are new, and gives the others any id that they lacked.

    Each pupil who is here accounts for one line, so that a whole register can be pasted again.
    """
    known = {pupil.reference for pupil in present} & {each.reference for each in listed} - {""}
    unmatched = [pupil for pupil in present if pupil.reference not in known]

    new = []
    for each in listed:
        if each.reference in known:
            continue
        if pupil := next((pupil for pupil in unmatched if _is_listed_as(pupil, each)), None):
            unmatched.remove(pupil)
            pupil.reference = pupil.reference or each.reference
        else:
            new.append(each)
    Pupil.objects.bulk_update(present, ["reference"])
    return new


def _is_listed_as(pupil: Pupil, listed: Listed) -> bool:
    has_another_id = pupil.reference and listed.reference
    names = (pupil.name.casefold(), _REPEAT.sub("", pupil.name).casefold())
    return listed.name.casefold() in names and not has_another_id


def _told_apart(name: str, taken: set[str]) -> str:
    """The name, or "Sam (2)" for a second Sam. It is added to those taken."""
    numbered = (f"{name[: MAX_NAME_CHARACTERS - 6]} ({number})" for number in count(2))
    if name.casefold() in taken:
        name = next(each for each in numbered if each.casefold() not in taken)
    taken.add(name.casefold())
    return name
