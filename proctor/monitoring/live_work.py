"""The work that an approval's next sample is drawn from."""

from datetime import datetime, timedelta

from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from proctor.engine.rescoring import last_turns_unscored
from proctor.models import IDLE, Bot, Conversation, Turn
from proctor.monitoring.labelling import cards_of_item
from proctor.monitoring.models import WorkCounts
from scoring.models import Approval

# After an upgrade or a pause, a sample still describes the present.
LOOKS_BACK = timedelta(days=28)


class LiveWork:
    """What the approved set-up scored, and which ended between the approval's last sample and `now`."""

    def __init__(self, approval: Approval, now: datetime) -> None:
        self.last_sample = approval.live_samples.first()
        since = max(self.last_sample.drawn_at if self.last_sample else approval.created_at, now - LOOKS_BACK)

        # One with no outcome ends when its student has been away for a while.
        has_finished = ~Q(outcome="") & Q(active_at__gt=since, active_at__lte=now)
        was_left = Q(outcome="", active_at__gt=since - IDLE, active_at__lte=now - IDLE)
        has_turns = Exists(Turn.objects.filter(conversation=OuterRef("pk")))
        # A student may come back to a conversation that was drawn after they left it.
        drawn = Turn.objects.filter(pk__in=cards_of_item(approval.item_id).values("target_id"))

        # Classes' work is drawn too: a card is blind, and holds no name.
        theirs = Conversation.with_classes.filter(bot__in=_bots_of(approval), link__isnull=False)
        new = theirs.filter(has_finished | was_left, has_turns, created_at__gte=approval.created_at)
        self.conversations = new.exclude(pk__in=drawn.values("conversation")).order_by()
        self._is_unscored = Q(pk__in=last_turns_unscored(self.conversations).values("conversation"))

    def drawable(self) -> QuerySet[Conversation]:
        return self.conversations.filter(~self._is_unscored, erased=False, flag="")

    def counts(self) -> WorkCounts:
        # The names differ from the fields', which they would hide.
        found = self.conversations.aggregate(
            in_all=Count("pk"),
            gone=Count("pk", filter=Q(erased=True)),
            held=Count("pk", filter=Q(erased=False) & ~Q(flag="")),
            missed=Count("pk", filter=Q(self._is_unscored, flag="")),
        )
        left_out = (found["gone"], found["held"], found["missed"])
        return WorkCounts(found["in_all"] - sum(left_out), *left_out)


def _bots_of(approval: Approval) -> QuerySet[Bot]:
    """The bots that score as the approval does, which a link made before it may too."""
    run = approval.run
    bots = Bot.objects.filter(item=approval.item_id, tested_in__setup_key=run.setup_key)
    return bots.filter(tested_in__data_key=run.data_key) if run.engine.learns_from_labels else bots
