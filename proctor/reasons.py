"""The local model's reasons for a turn's verdicts, which it writes only when its reader asks."""

from django.db.models import QuerySet

from cdp.accounts.models import User
from proctor.access import require_reader
from proctor.conversations import lock_turn
from proctor.models import Turn
from scoring.reasons import Marked, Reasons, ReasonsWork, ask_for_reasons, with_reasons

KIND = "turn_reasons"


def explain_turn(turn: Turn, *, by: User) -> None:
    require_reader(by, turn.conversation)
    bot = turn.conversation.bot
    ask_for_reasons(KIND, bot.item, turn.pk, turn.verdicts or [], bot.scorer_pins, by=by)


class TurnReasons(ReasonsWork):
    def fetch(self, record_id: int) -> Marked | None:
        turn = _unerased(record_id).first()
        if turn is None or turn.verdicts is None:
            return None
        conversation = turn.conversation
        return Marked(conversation.bot.rubric, conversation.content(up_to=turn.number), turn.verdicts)

    def keep(self, record_id: int, reasons: Reasons) -> None:
        lock_turn(record_id)
        if turn := _unerased(record_id).first():
            turn.verdicts = with_reasons(turn.verdicts or [], reasons)
            turn.save(update_fields=["verdicts"])


def _unerased(turn_id: int) -> QuerySet[Turn]:
    return Turn.objects.filter(pk=turn_id, conversation__erased=False)
