"""Erasing removes a student's text from wherever it was copied, and leaves the counts."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from uuid import UUID

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from cdp.accounts.access import require_role
from cdp.accounts.models import Role, User, Workspace
from cdp.classes.models import PupilWork
from cdp.jobs.models import Job, Unit, UnitState
from cdp.privacy.copies import Copy, find_copies
from cdp.privacy.quotations import erase_quotations
from cdp.refusal import Refusal
from criteria.models import Version
from critique.models import Case, Judgement
from datasets.content import digest
from datasets.models import Response, id_key
from datasets.responses import forget_likeness
from items.editing import mark_revised
from items.events import record_responses
from items.models import Deed
from proctor.models import Conversation, Reply, Turn
from scoring.engines.verdicts import Verdict
from scoring.models import Proposal, Result, Rewrite, Run, StoredReading

WITHDRAWN = "This advice was withdrawn, because a response that the model may have quoted was erased."
# These look whether a text is still there before they store anything about it.
_CAREFUL_JOBS = ("check", "reasons", "turn_reasons")
_NO_TEXT = {"initial_answer": "", "explanation": "", "follow_ups": [], "text_key": ""}
_NO_COLUMNS = {
    "external_id": "",
    "label_credit": "",
    "rater_labels": {},
    "criterion_labels": {},
    "groups": {},
}


@dataclass
class Erasure:
    erased: list[Copy]
    left: list[Copy]
    quoting_versions: list[Version]


@transaction.atomic
def erase_listed(
    workspace: Workspace, lineage: UUID, *, listed: str, ticked: Collection[str], by: User
) -> Erasure:
    """Erases a lineage and the copies that were ticked. Refuses if the list that was shown is out of date."""
    require_role(by, workspace.pk, Role.ADMIN)
    workspace.lock()

    copies = find_copies(workspace, lineage)
    if not copies.certain.records:
        return Erasure([], [], [])

    chosen = [copy for copy in copies.guessed if copy.key in ticked]
    if listed != copies.key or len(chosen) != len(set(ticked)):
        raise Refusal("The list has changed, so nothing was erased. Check it again.", "stale")

    erase(workspace, lineage, *(copy.lineage for copy in chosen), by=by)
    left = [copy for copy in copies.guessed if copy.key not in ticked]
    return Erasure([copies.certain, *chosen], left, copies.quoting_versions)


@transaction.atomic
def erase_conversations(workspace: Workspace, conversations: QuerySet[Conversation], *, by: User) -> int:
    """Erases those that are the workspace's, with what was made from them. Returns how many it erased."""
    require_role(by, workspace.pk, Role.ADMIN)
    workspace.lock()

    stored = conversations.filter(bot__item__workspace=workspace, erased=False)
    lineages = list(stored.values_list("lineage", flat=True))
    if lineages:
        erase(workspace, *lineages, by=by)
    return len(lineages)


@transaction.atomic
def erase(workspace: Workspace, *lineages: UUID, by: User | None = None) -> None:
    """Erases the conversations, responses and cases of these lineages, and what models said about them."""
    conversations = Conversation.with_classes.filter(lineage__in=lineages, bot__item__workspace=workspace)
    responses = Response.with_sealed.filter(lineage__in=lineages, item__workspace=workspace, erased=False)
    _refuse_while_in_use(workspace, responses, conversations)

    erase_quotations(workspace, lineages)
    _record_erasing(responses, by)
    _erase_conversations(conversations)
    _erase_cases(workspace.cases.filter(lineage__in=lineages))
    _erase_from_runs(responses)
    _erase_responses(responses)


def _refuse_while_in_use(
    workspace: Workspace, responses: QuerySet[Response], conversations: QuerySet[Conversation]
) -> None:
    """Refuses while a job may hold the text, as it would write a model's quotation of it back."""
    in_flight = Unit.objects.filter(state=UnitState.PENDING, leased_until__gt=timezone.now()).values("job")
    busy = workspace.jobs.filter(Q(state__in=Job.ACTIVE) | Q(pk__in=in_flight)).exclude(
        kind__in=_CAREFUL_JOBS
    )
    on_their_items = Q(item__in=responses.values("item")) | Q(item__in=conversations.values("bot__item"))
    if busy.filter(on_their_items | Q(item=None)).exists():
        raise Refusal("A job is using this text. Let it finish, or cancel it and wait a moment.", "busy")


def _record_erasing(responses: QuerySet[Response], by: User | None) -> None:
    by_item = defaultdict(list)
    for response in responses.prefetch_related("item"):
        by_item[response.item].append(response.pk)
    for item, response_ids in by_item.items():
        record_responses(item, Deed.ERASED, response_ids, by=by)


def _erase_from_runs(responses: QuerySet[Response]) -> None:
    results = Result.with_sealed.filter(response__in=responses)
    text_keys = {result.text_key for result in results}
    for result in results:
        bare = _bare(result.verdicts)
        Result.with_sealed.filter(pk=result.pk).update(**_NO_TEXT, verdicts=bare, raw_reply="", error="")
    StoredReading.objects.filter(item__in=responses.values("item"), text_key__in=text_keys).delete()
    Rewrite.objects.filter(response__in=responses).delete()

    # A model's advice may quote or paraphrase any response of its run.
    proposals = Proposal.objects.filter(run__in=results.values("run")).exclude(criteria=[])
    for trial in Run.objects.filter(pk__in=proposals.values("trial")):
        _erase_wording(trial)
    proposals.update(patterns=[], criteria=[], guidance="", error=WITHDRAWN, trial=None)


def _erase_wording(trial: Run) -> None:
    criteria = ["Erased"] * len(trial.rubric.criteria)
    trial.frozen_rubric |= {"criteria": criteria, "guidance": ""}
    trial.prompt = ""
    # It no longer asks what it asked, so no other run may take its verdicts.
    trial.setup_key = digest(["erased", trial.pk])
    trial.save(update_fields=["frozen_rubric", "prompt", "setup_key"])


def _erase_responses(responses: QuerySet[Response]) -> None:
    for response in responses:
        forget_likeness(response)
        if response.external_id:
            responses.filter(pk=response.pk).update(erased_id_key=id_key(response.external_id))
        if response.label and not response.sealed and not response.archived_at:
            mark_revised(response.item)
    responses.exclude(label_credit="").update(labeller_name="")
    responses.update(
        **_NO_TEXT,
        **_NO_COLUMNS,
        fingerprint="",
        first_fingerprint="",
        erased=True,
        archived_at=timezone.now(),
    )


def _erase_conversations(conversations: QuerySet[Conversation]) -> None:
    for turn in Turn.objects.select_for_update(of=["self"]).filter(conversation__in=conversations):
        turn.text = turn.reply = turn.error = ""
        turn.steps = []
        turn.verdicts = turn.verdicts and _bare(turn.verdicts)
        turn.answered_at = turn.answered_at or timezone.now()
        turn.save()
    PupilWork.objects.filter(conversation__in=conversations).update(typed_names=[])
    conversations.update(initial_answer="", code="", browser="", erased=True, flag_seen=True)


def _erase_cases(cases: QuerySet[Case]) -> None:
    Judgement.objects.filter(case__in=cases).update(reason="")
    Reply.objects.filter(attempt__case__in=cases).update(text="", reason="")
    cases.update(initial_answer="", history=[], reply="", erased=True)


def _bare(verdicts: list[Verdict]) -> list[Verdict]:
    return [Verdict(quote="", reason="", met=verdict["met"]) for verdict in verdicts]
