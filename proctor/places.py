"""Starting a conversation, which takes one of its link's places.

Nothing is counted by address, because a whole school may share one. A class may also share one browser, but
its students come one after another, so a browser is held to a person's pace and to a class's size.
"""

from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext

from cdp.accounts.access import require_role
from cdp.accounts.models import User
from cdp.jobs.control import send
from cdp.refusal import Refusal
from items.models import Item
from proctor.conversations import WARM_UP, listen, say
from proctor.models import Bot, Conversation, Link, new_token
from proctor.pinning import current_setup, pin_bot, reply_models

STARTS_A_MINUTE = 300
BROWSER_STARTS = 5
BROWSER_PERIOD = timedelta(minutes=5)
LARGEST_CLASS = 40


@transaction.atomic
def start(
    bot: Bot,
    link: Link | None,
    *,
    token: str,
    answer: str,
    code: str = "",
    browser: str = "",
    even_if_closed: bool = False,
) -> Conversation:
    """Begins a conversation. The page makes the token, so sending it twice gives only one.

    If the item asks for no separate answer, `answer` is the student's first turn.
    """
    if link and not link.is_open and not even_if_closed:
        raise Refusal(
            gettext("This link has expired or been closed. Ask your teacher for a new link."), "closed"
        )
    if link:
        link = Link.with_classes.select_for_update(no_key=True).get(pk=link.pk)

    if existing := Conversation.with_classes.filter(token=token).first():
        if (existing.bot_id, existing.first_words, existing.code) == (bot.pk, answer, code):
            return existing
        # Somebody else has filled in the same page.
        token = new_token()

    if link:
        _check_room(link)
    if link and browser:
        _check_share(link, browser)

    send(WARM_UP, bot.pk, live=True)
    initial_answer, first_turn = (answer, "") if bot.rubric.asks_for_answer else ("", answer)
    conversation = Conversation.objects.create(
        bot=bot, link=link, token=token, initial_answer=initial_answer, code=code, browser=browser
    )
    listen(conversation, initial_answer)
    if first_turn:
        say(conversation, 1, first_turn)
    return conversation


def start_trial(item: Item, *, token: str, answer: str, by: User | None) -> Conversation:
    """Begins a creator's own conversation on the current criteria. Sending it twice gives only one."""
    require_role(by, item.workspace_id)
    if started := Conversation.objects.filter(token=token, bot__item=item).first():
        return started

    setup, tested_in = current_setup(item)
    return start(pin_bot(item, setup, tested_in, reply_models()), None, token=token, answer=answer)


def free_places(link: Link, *, up_to: int, by: User | None) -> int:
    """Stops counting the conversations up to this id, which are kept. Returns how many places came free."""
    require_role(by, link.bot.item.workspace_id)
    freed = _holding_places(link).filter(pk__lte=up_to).update(holds_place=False, browser="")
    if not freed:
        raise Refusal("Those places were already free.", "free")
    return freed


def _holding_places(link: Link) -> QuerySet[Conversation]:
    return link.conversations.filter(holds_place=True)


def _check_room(link: Link) -> None:
    if _holding_places(link).count() >= link.most_conversations:
        raise Refusal(
            gettext("This link has been used as many times as your teacher allowed. Please tell them."),
            "full",
        )

    recent = _holding_places(link).filter(created_at__gt=timezone.now() - timedelta(minutes=1))
    if recent.count() >= STARTS_A_MINUTE:
        raise Refusal(
            gettext("Many people are starting at once. Wait a minute, then press Continue again."), "busy"
        )


def _check_share(link: Link, browser: str) -> None:
    own = _holding_places(link).filter(browser=browser)
    share = min(LARGEST_CLASS, max(BROWSER_STARTS, link.most_conversations // 2))
    if own.count() >= share:
        raise Refusal(
            gettext("This computer has used its share of the link's places. Please tell your teacher."),
            "share_used",
        )

    if own.filter(created_at__gt=timezone.now() - BROWSER_PERIOD).count() >= BROWSER_STARTS:
        raise Refusal(
            gettext(
                "This computer has just started several conversations. "
                "Wait a few minutes, then press Continue again."
            ),
            "too_fast",
        )
