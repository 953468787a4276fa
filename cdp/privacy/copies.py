"""Finding a student's text in a workspace: by its lineage for certain, and by its words as a guess."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property
from uuid import UUID

from django.db.models import Q

from cdp.accounts.models import Workspace
from cdp.privacy.records import Record, in_lineages, records_of
from cdp.privacy.wordings import DISTINCTIVE, Wording, wordings_near
from criteria.models import Version
from critique.lab.cases import guess_conversation
from critique.models import Case
from datasets.content import digest
from scoring.models import Result

# Text that more lineages than this share is a stock phrase, however long.
MOST_LIKELY_COPIES = 10
QUOTED_WORDS = 6
FEWEST_QUOTED_WORDS = 3


@dataclass
class Copy:
    """The records of one lineage, which are erased together or not at all."""

    lineage: UUID
    records: list[Record]
    is_likely: bool = True

    @cached_property
    def key(self) -> str:
        """A digest that changes when a record is added, edited or erased."""
        return digest([(record.kind, record.pk, record.answer, record.turns) for record in self.records])

    @property
    def is_conversation(self) -> bool:
        return any(record.kind == Record.CONVERSATION for record in self.records)


@dataclass
class Copies:
    certain: Copy
    guessed: list[Copy]
    # Versions are never changed, so erasing can only point these out.
    quoting_versions: list[Version]

    @property
    def key(self) -> str:
        """A digest that changes when what would be erased unasked does."""
        return digest([self.certain.key, *(copy.key for copy in self.guessed if copy.is_likely)])


def find_copies(workspace: Workspace, lineage: UUID) -> Copies:
    certain = Copy(lineage, records_of(workspace, [lineage]))
    wordings = _wordings(workspace, certain)

    shared = _shared_characters(workspace, wordings)
    shared.pop(lineage, None)
    is_common = sum(length >= DISTINCTIVE for length in shared.values()) > MOST_LIKELY_COPIES
    same_conversation = _same_imported_conversation(workspace, lineage)

    by_lineage = defaultdict(list)
    for record in records_of(workspace, shared.keys() | same_conversation):
        by_lineage[record.lineage].append(record)

    guessed = [Copy(other, records) for other, records in by_lineage.items()]
    for copy in guessed:
        is_distinctive = shared[copy.lineage] >= DISTINCTIVE and not is_common
        is_another_sitting = copy.is_conversation and certain.is_conversation
        copy.is_likely = copy.lineage in same_conversation or (is_distinctive and not is_another_sitting)
    guessed.sort(key=lambda copy: not copy.is_likely)

    return Copies(certain, guessed, _quoting_versions(workspace, wordings))


def _wordings(workspace: Workspace, copy: Copy) -> set[Wording]:
    """The text as it stands, and as runs froze it before any edit. A match must not give sealed text away."""
    frozen = Result.objects.filter(
        response__lineage=copy.lineage, response__item__workspace=workspace, variation=""
    )
    found = {
        Wording.of(record.answer, record.turns) for record in copy.records if record.kind != Record.SEALED
    }
    texts = frozen.exclude(text_key="").values_list("initial_answer", "explanation", "follow_ups")
    return found | {Wording.of_response(*text) for text in texts}


def _shared_characters(workspace: Workspace, wordings: set[Wording]) -> Counter[UUID]:
    """For each lineage that holds the same words, how many characters. A mere quotation counts as none."""
    shared: Counter[UUID] = Counter()
    for lineage, other in wordings_near(workspace, wordings) if wordings else ():
        length = max(wording.shared_with(other) for wording in wordings)
        if length or any(wording.is_quoted_in(other) for wording in wordings):
            shared[lineage] = max(shared[lineage], length)
    return shared


def _same_imported_conversation(workspace: Workspace, lineage: UUID) -> set[UUID]:
    """The lineages of other cases from this one's conversation. Each imported case has its own."""
    own = list(in_lineages(workspace.cases.all(), [lineage]))
    keys = {case.conversation_key for case in own}
    near = workspace.cases.filter(~Q(lineage=lineage), conversation_key__in=keys, erased=False)
    return {other.lineage for other in near if any(_are_one_students(case, other) for case in own)}


def _are_one_students(case: Case, other: Case) -> bool:
    guess = guess_conversation(case.scene)
    # Two sheets may both number a conversation "1".
    if case.conversation_key != other.conversation_key or guess != guess_conversation(other.scene):
        return False
    if case.conversation_key != guess:
        return True

    # The sheet named no conversation, and many open with "I don't know": one must carry on from the other.
    transcripts = [each.scene.content.followed_by("proctor", each.reply).lines for each in (case, other)]
    shorter, longer = sorted(transcripts, key=len)
    return longer[: len(shorter)] == shorter


def _quoting_versions(workspace: Workspace, wordings: set[Wording]) -> list[Version]:
    """Versions of criteria that share a phrase with the student, other than a phrase of the problem."""
    phrases = {phrase for wording in wordings for turn in wording.turns for phrase in _phrases(turn)}
    versions = Version.objects.filter(item__workspace=workspace)
    texts = versions.values_list("pk", "criteria", "guidance", "note", "item__problem")

    found = []
    for pk, criteria, guidance, note, problem in texts if phrases else ():
        written = _words(" ".join([*criteria, guidance, note]))
        if any(phrase in written and phrase not in _words(problem) for phrase in phrases):
            found.append(pk)
    return list(versions.filter(pk__in=found).select_related("item").order_by("item", "number"))


def _phrases(turn: str) -> list[str]:
    words = _words(turn).split()
    if len(words) < FEWEST_QUOTED_WORDS:
        return []
    starts = range(max(1, len(words) - QUOTED_WORDS + 1))
    return [f" {' '.join(words[start : start + QUOTED_WORDS])} " for start in starts]


def _words(text: str) -> str:
    """The text without case or punctuation, and with a space on both sides of each word."""
    return " " + " ".join(re.findall(r"\w+", text.casefold())) + " "
