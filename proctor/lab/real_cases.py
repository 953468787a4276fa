"""Making cases from students' real conversations."""

from cdp.accounts.access import require_role
from cdp.accounts.models import User, Workspace
from critique.lab.cases import add_cases, case_of
from critique.models import Source
from critique.scene import Scene
from proctor.collecting import fit_for_raters
from proctor.models import Conversation, Turn
from scoring.engines.verdicts import unmet_numbers


def add_real_cases(workspace: Workspace, *, drafts: bool, by: User | None) -> int:
    """Adds a case for each reply that students got, or for the unchecked draft behind it.

    Flagged conversations are left out, as are other platforms' questions. Returns how many cases were new.
    """
    require_role(by, workspace.pk)
    ours = Conversation.objects.filter(bot__item__workspace=workspace, bot__only_scores=False)
    real = fit_for_raters(ours.filter(link__isnull=False))

    cases = []
    for conversation in real.select_related("bot__item").prefetch_related("turns").order_by("pk"):
        for turn in conversation.turns.all():
            reply = _last_draft(turn) if drafts else turn.reply
            if not turn.reply or not reply:
                continue
            case = case_of(
                Scene(conversation.bot.rubric, conversation.content(turn.number)),
                reply,
                item=conversation.bot.item,
                conversation=conversation.pk,
                copy=Source.REAL_DRAFT if drafts else 0,
                source=Source.REAL_DRAFT if drafts else Source.REAL,
                was_guarded=not drafts,
                lineage=conversation.lineage,
                unmet=unmet_numbers(turn.verdicts),
            )
            cases.append(case)
    return add_cases(workspace, cases)


def _last_draft(turn: Turn) -> str:
    """A turn's last draft. Any earlier one was discarded because its criterion had just been met."""
    drafts = [step["text"] for step in turn.steps if step["code"] == "draft"]
    return drafts[-1] if drafts else ""
