"""Erasing reaches every copy of a student's text, and leaves the counts."""

from uuid import UUID

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from cdp.accounts.models import Workspace
from cdp.jobs.models import Job, Unit
from cdp.pages.erasing_copies import with_fellows
from critique.models import Case, Judgement
from datasets.models import Response
from datasets.responses import forget_likeness
from items.editing import mark_revised
from proctor.models import Conversation, Reply, Turn
from scoring.models import Proposal, Result
from scoring.verdicts import Verdict

_NO_TEXT = {"initial_answer": "", "explanation": "", "follow_ups": [], "text_key": ""}


class JobsUnderWay(Exception):
    pass


@transaction.atomic
def erase(workspace: Workspace, lineage: UUID) -> None:
    responses = Response.with_sealed.filter(lineage=lineage, item__workspace=workspace)
    # A job holds text in memory, and would write a model's quotation of it back afterwards.
    in_flight = Unit.objects.filter(state=Unit.State.PENDING, leased_until__gt=timezone.now()).values("job")
    busy = workspace.jobs.filter(Q(state__in=Job.ACTIVE) | Q(pk__in=in_flight)).exclude(kind="check")
    if busy.filter(Q(item__in=responses.values("item")) | Q(item=None)).exists():
        raise JobsUnderWay("A job is using this text. Let it finish, or cancel it and wait a moment.")
    _erase_conversations(workspace, lineage)
    _erase_cases(with_fellows(workspace, lineage))
    results = Result.with_sealed.filter(response__in=responses)
    # A model's advice may paraphrase any response that it was shown.
    Proposal.objects.filter(run__in=results.values("run")).update(patterns=[])
    for result in results:
        Result.with_sealed.filter(pk=result.pk).update(
            **_NO_TEXT, verdicts=_bare(result.verdicts), raw_reply="", error=""
        )
    for response in responses:
        forget_likeness(response)
        if response.label and not response.sealed and not response.archived_at:
            mark_revised(response.item)
    responses.update(
        **_NO_TEXT, fingerprint="", first_fingerprint="", erased=True, archived_at=timezone.now()
    )


def _erase_conversations(workspace: Workspace, lineage: UUID) -> None:
    conversations = Conversation.objects.filter(lineage=lineage, bot__item__workspace=workspace)
    for turn in Turn.objects.select_for_update(of=["self"]).filter(conversation__in=conversations):
        turn.text = turn.reply = turn.error = ""
        turn.steps, turn.verdicts = [], turn.verdicts and _bare(turn.verdicts)
        turn.answered_at = turn.answered_at or timezone.now()
        turn.save()
    conversations.update(initial_answer="", code="", erased=True, flag_seen=True)


def _erase_cases(cases: QuerySet[Case]) -> None:
    Judgement.objects.filter(case__in=cases).update(reason="")
    Reply.objects.filter(attempt__case__in=cases).update(text="", reason="")
    cases.update(initial_answer="", history=[], reply="", erased=True)


def _bare(verdicts: list[Verdict]) -> list[Verdict]:
    return [Verdict(quote="", reason="", met=verdict["met"]) for verdict in verdicts]
