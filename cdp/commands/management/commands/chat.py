import os
import sys
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError, CommandParser

from cdp.commands.files import FileCommand, add_model_option, choose_model
from cdp.commands.item_argument import add_item_argument, load_item
from cdp.refusal import Refusal
from cdp.text.decoding import TERMINAL_ENCODINGS, decode
from critique.scene import to_history
from datasets.content import Line
from datasets.encoder import encode
from proctor import conversations, places
from proctor.engine import answering
from proctor.engine.questions import OPENING
from proctor.models import DEFAULT_TURNS, MAX_TURN_CHARACTERS, MOST_TURNS, Conversation, new_token
from proctor.pinning import pin_bot
from scoring.engines.scorers import Setup


class Command(FileCommand):
    help = "Talk to ProctorBot as a student, one turn for each line of standard input."

    def add_arguments(self, parser: CommandParser) -> None:
        add_item_argument(parser)
        parser.add_argument(
            "--answer", help="the student's answer, unless the item asks only for an explanation"
        )
        parser.add_argument("--turns", type=int, default=DEFAULT_TURNS, choices=range(1, MOST_TURNS + 1))
        add_model_option(parser)

    def handle(
        self, *, item: Path, answer: str | None, turns: int, model: str, as_json: bool, **options: Any
    ) -> None:
        stored = load_item(item)
        choice = choose_model(model)
        repliers = [choice, choice] if choice.is_language_model else []
        bot = pin_bot(stored, Setup.current(stored, [choice]), None, repliers, turns)
        try:
            conversations.check_answer_fits(bot, answer)
        except Refusal as misfit:
            raise Refusal(f"--answer: {misfit}", misfit.code) from None
        conversation = places.start(
            bot, None, token=new_token(), answer=decode(os.fsencode(answer or ""), TERMINAL_ENCODINGS)
        )

        try:
            # Loaded now, so that it does not use up the first turn's time.
            encode(settings.EMBEDDING_MODEL, [OPENING])
        except Refusal as error:
            raise CommandError(str(error)) from None

        self.stderr.write(f"ProctorBot: {conversations.opening_of(conversation)}", str)
        said = self._talk(conversation, as_json)

        last = conversation.turns.last()
        outcome = conversation.outcome or ("unscored" if last and last.verdicts is None else "abandoned")
        if as_json:
            self.print_json({"turns": to_history(said), "outcome": outcome})
        else:
            self.stdout.write(f"Outcome: {outcome}")

    def _talk(self, conversation: Conversation, as_json: bool) -> list[Line]:
        """Takes a turn for each line of input until the conversation ends. Returns what was said."""
        said = []
        lines = (decode(line, TERMINAL_ENCODINGS).strip() for line in sys.stdin.buffer)
        for number, text in enumerate(filter(None, lines), 1):
            if len(text) > MAX_TURN_CHARACTERS:
                message = f"Turn {number} has {len(text):,} characters; the limit is {MAX_TURN_CHARACTERS:,}."
                raise Refusal(message, "too_long")

            turn = conversations.say(conversation, number, text)
            assert turn
            answering.answer(turn.pk)
            turn.refresh_from_db()
            conversation.refresh_from_db()
            if turn.error:
                self.stderr.write(f"Turn {number} could not be scored: {turn.error}")

            said.append(Line("student", text))
            if turn.reply:
                said.append(Line("proctor", turn.reply))
            if turn.reply and not as_json:
                self.stdout.write(f"ProctorBot: {turn.reply}")
                self.stdout.flush()
            if conversation.outcome:
                break
        return said
