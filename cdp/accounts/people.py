"""Reading a pasted list of people: from a mail program's To line, a spreadsheet, or a typed list."""

import re
import unicodedata
from dataclasses import dataclass

from django.core.exceptions import ValidationError
from django.core.validators import validate_email

MOST_PEOPLE = 200
LONGEST_NAME = 100
LONGEST_ADDRESS = 254
MOST_FAULTS_NAMED = 10

_WORD = re.compile(r'[^\s<>,;:()\[\]"“”|]+')
_LEAD_IN = re.compile(r"^\s*(?:[-*•·–]\s|\d{1,3}[.)]\s|(?:to|cc|bcc):)", re.IGNORECASE)
_AROUND_A_NAME = re.compile(r'[\s<>;:()\[\]"“”|]+')
_ENDS_LIKE_AN_ADDRESS = re.compile(r"\w\.(?:com|org|net|edu|gov|uk|us|ca|au|ie|nz|es)\b")
_HEADING_WORDS = {"name", "first", "last", "full", "surname", "forename", "email", "e-mail", "address"}


@dataclass(frozen=True)
class Invitee:
    name: str = ""
    email: str = ""


def read_people(pasted: str) -> list[Invitee]:
    """Each person once, in order. Raises ValidationError, which names the lines that cannot be read."""
    people: dict[str, Invitee] = {}
    faults = []
    for number, line in enumerate(pasted.splitlines(), 1):
        for person in _people_in(_tidy(line)):
            if fault := _fault_of(person):
                faults.append(f"Line {number}: {fault}")
            people.setdefault(person.email or person.name.casefold(), person)

    if len(people) > MOST_PEOPLE:
        raise ValidationError(f"That is {len(people):,} people. Invite at most {MOST_PEOPLE} at once.")
    if len(faults) > MOST_FAULTS_NAMED:
        faults[MOST_FAULTS_NAMED:] = [f"And {len(faults) - MOST_FAULTS_NAMED} more."]
    if faults:
        raise ValidationError([*faults, "Nobody was invited. Put these right, and send the list again."])
    if pasted.strip() and not people:
        raise ValidationError("That holds no name or address.")
    return list(people.values())


def _tidy(line: str) -> str:
    # Web pages and documents leave invisible marks in what is copied from them.
    visible = "".join(each for each in line if unicodedata.category(each) != "Cf")
    return re.sub("mailto:", "", _LEAD_IN.sub("", visible), flags=re.IGNORECASE)


def _people_in(line: str) -> list[Invitee]:
    words = list(_WORD.finditer(line))
    if all(word[0].casefold() in _HEADING_WORDS for word in words):
        return []

    found = [word for word in words if "@" in word[0]]
    if not found:
        return [Invitee(name) for name in _names_in(line)]

    starts = [0, *(word.end() for word in found)]
    ends = [*(word.start() for word in found), len(line)]
    between = [_name(line[start:end]) for start, end in zip(starts, ends, strict=True)]
    names_come_after = between[-1] and not between[0]
    names = between[1:] if names_come_after else between[:-1]
    return [Invitee(name, word[0].strip(".'‘’").lower()) for name, word in zip(names, found, strict=True)]


def _names_in(line: str) -> list[str]:
    parts = line.split(";" if ";" in line else ",")
    names = [name for name in map(_name, parts) if name]
    # As in "Lee, Ann".
    is_surname_first = ";" not in line and len(names) == 2 and not all(" " in name for name in names)
    return [_name(line)] if is_surname_first else names


def _name(text: str) -> str:
    name = _AROUND_A_NAME.sub(" ", text).strip(" ,'-–—=+")
    return name if any(map(str.isalnum, name)) and name != "and" else ""


def _fault_of(person: Invitee) -> str:
    if person.email and not _is_an_address(person.email):
        return f"“{person.email[:60]}” is not an email address."
    if not person.email and _ENDS_LIKE_AN_ADDRESS.search(person.name):
        return f"“{person.name[:60]}” looks like an email address, but has no @."
    if len(person.name) > LONGEST_NAME:
        return f"“{person.name[:30]}…” is too long for a name. Put one person on each line."
    return ""


def _is_an_address(text: str) -> bool:
    try:
        validate_email(text)
    except ValidationError:
        return False
    # A spreadsheet would run one that began like a formula.
    return len(text) <= LONGEST_ADDRESS and text[0] not in "=+-"
