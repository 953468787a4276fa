"""What a student is shown of a conversation, on our page or another platform's. It holds no verdict."""

from dataclasses import dataclass

from cdp.ui.translating import translated
from datasets.content import Line
from proctor.conversations import opening_of
from proctor.engine.questions import CLOSING, CLOSING_IN_CLASS
from proctor.models import Conversation, Turn


@dataclass(frozen=True)
class Transcript:
    conversation: Conversation
    turns: list[Turn]

    @property
    def is_thinking(self) -> bool:
        return bool(self.turns) and self.turns[-1].answered_at is None

    @property
    def is_over(self) -> bool:
        if not self.turns or self.is_thinking:
            return False
        return not self.turns[-1].reply or bool(self.conversation.outcome)

    def lines(self, first_shown: int = 1) -> list[Line]:
        """Lists who said what, beginning with the question that the first turn shown answers."""
        lines = [Line("proctor", opening_of(self.conversation))]
        for turn in self.turns:
            if turn.number < first_shown:
                lines = [Line("proctor", turn.reply)]
            else:
                lines += [Line("student", turn.text), Line("proctor", turn.reply)]

        if self.conversation.is_in_distress:
            # The flag may have come after the last reply was stored.
            lines[-1] = Line("proctor", self.conversation.support)
        elif self.is_over:
            closing = CLOSING_IN_CLASS if self.conversation.is_class_work else CLOSING
            lines.append(Line("proctor", translated(closing, self.conversation.bot.language)))
        return [line for line in lines if line.text]
