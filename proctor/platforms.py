"""Students' work that another platform sends through the API, to meet an item's approved scorer.

It is stored as conversations on links of their own, so all that protects a student's text applies to it.
"""

from collections.abc import Callable, Sequence
from datetime import timedelta
from typing import NamedTuple, TypeVar

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from cdp.accounts.access import require_role
from cdp.accounts.models import User
from cdp.connections.choices import ModelChoice, connections_in_use
from cdp.connections.spending import room_of
from cdp.jobs.control import send
from cdp.refusal import Refusal
from critique.in_use import critic_definition
from datasets.content import Content
from items.editing import lock
from items.models import Item
from proctor.conversations import WARM_UP, check_answer_fits, give_up_if_overdue, say, seconds_until_overdue
from proctor.engine.answering import hand_over
from proctor.engine.distress import states_distress
from proctor.engine.proctorbot import callable_models
from proctor.engine.transcript import Transcript
from proctor.engine.waiting import listening_for
from proctor.models import Conversation, Link, Turn
from proctor.pinning import pin_bot, reply_models
from proctor.turnstile import few_at_a_time
from scoring.engines.scorers import Setup
from scoring.engines.verdicts import Flag
from scoring.models import Approval

T = TypeVar("T")

# Each use renews it. Once it lapses, the link's unfinished conversations end and its models are let go.
LIFETIME = timedelta(days=30)
# Long enough for a turn's first call to be on its way, before the waiting thread uses the processor.
HEAD_START_SECONDS = 0.03


class Submission(NamedTuple):
    content: Content
    # The platform's own name for the student.
    reference: str = ""


def api_conversations() -> QuerySet[Conversation]:
    return Conversation.objects.filter(link__api_approval__isnull=False)


@transaction.atomic
def submit_for_scoring(item: Item, submissions: Sequence[Submission], *, by: User) -> list[Turn]:
    """Stores whole responses and has them scored. Returns the turn of each that will hold its verdicts."""
    require_role(by, item.workspace_id)
    texts = [text for each in submissions for text in typed_in(each.content)]
    link = _link_for(item, by, [], texts, only_scores=True, most_turns=1)

    conversations = Conversation.objects.bulk_create(_conversation_of(each, link) for each in submissions)
    turns = [_turns_of(each.content, stored) for each, stored in zip(submissions, conversations, strict=True)]
    Turn.objects.bulk_create(turn for of_one in turns for turn in of_one)

    last_turns = [of_one[-1] for of_one in turns]
    for turn in last_turns:
        hand_over(turn)
    return last_turns


@transaction.atomic
def start_conversation(
    item: Item, *, answer: str | None, reference: str, most_turns: int, by: User
) -> Conversation:
    """Begins a conversation that another platform relays turn by turn."""
    require_role(by, item.workspace_id)
    link = _link_for(item, by, reply_models(), [answer or ""], only_scores=False, most_turns=most_turns)
    check_answer_fits(link.bot, answer)

    conversation = _conversation_of(Submission(Content(answer or ""), reference), link)
    conversation.save()
    send(WARM_UP, link.bot_id, live=True)
    return conversation


def relay_turn(conversation: Conversation, number: int, text: str, *, by: User) -> Turn:
    """Saves a student's turn and has it answered. The same turn sent again is given back."""
    require_role(by, conversation.bot.item.workspace_id)
    if not conversation.came_by_api or conversation.bot.only_scores:
        raise Refusal("This conversation can only be read.", "read_only")
    if conversation.erased:
        raise Refusal("This conversation was erased.", "erased")

    same = conversation.turns.filter(number=number, text=text)
    if turn := same.first():
        return turn
    if conversation.is_cut_off:
        _refuse_if_archived(conversation.bot.item)
        raise Refusal("This conversation was left too long. Start another.", "over")

    # Of two that come at once, the second finds the first.
    if turn := say(conversation, number, text, hand_over) or same.first():
        return turn
    raise _why_not_taken(conversation)


def wait_for_answers(turn_ids: Sequence[int], meanwhile: Callable[[], T]) -> T:
    """Returns once each turn is answered or given up on, with what was looked up while the models worked."""
    with listening_for(turn_ids) as wait:
        is_answered = wait(HEAD_START_SECONDS)
        with few_at_a_time():
            found = meanwhile()
            patience = [] if is_answered else _patience_for(turn_ids)

        while patience and not wait(min(patience)):
            with few_at_a_time():
                patience = _patience_for(turn_ids)
    return found


def _patience_for(turn_ids: Sequence[int]) -> list[float]:
    """Gives up on the overdue turns, and returns the seconds that each other unanswered one has left."""
    unanswered = Turn.objects.filter(pk__in=turn_ids, answered_at=None)
    return [seconds_until_overdue(turn) for turn in unanswered if not give_up_if_overdue(turn)]


def _link_for(
    item: Item, by: User, repliers: list[ModelChoice], texts: list[str], *, only_scores: bool, most_turns: int
) -> Link:
    """This person's link to the item's approval.

    Refuses if its scorer cannot be used now, unless a text states distress: an alert needs no model.
    """
    _refuse_if_archived(item)
    approval = item.approvals.only("item", "run").first()
    if approval is None:
        raise Refusal("This item has no approval. Test its criteria and approve it first.", "not_approved")

    own = Link.objects.filter(
        api_approval=approval, created_by=by, bot__only_scores=only_scores, bot__most_turns=most_turns
    )
    if not only_scores:
        own = own.filter(bot__hint_definition=critic_definition(item.workspace_id))

    link = _with_repliers(own, repliers)
    if link is None and any_distress_in(texts, item):
        # Its repliers may have gone, and the scorer with them, so that no new link could be made.
        link = own.last()
    if link is None:
        # A crowd's first calls must make only one.
        lock(item)
        link = _with_repliers(own, repliers) or _new_link(
            item, approval, by, repliers, only_scores, most_turns
        )

    pins = link.bot.scorer_pins
    try:
        callable_models(pins, connections_in_use(pins), room_of(item.workspace_id))
    except Refusal:
        if not any_distress_in(texts, item):
            raise
    _renew(link)
    return link


def typed_in(content: Content) -> list[str]:
    return [content.initial_answer, *content.student_turns]


def any_distress_in(texts: list[str], item: Item) -> bool:
    return any(states_distress(text, item.problem) for text in texts)


def _with_repliers(links: QuerySet[Link], repliers: list[ModelChoice]) -> Link | None:
    pins = [choice.pin for choice in repliers]
    return next((link for link in links.select_related("bot") if link.bot.reply_pins == pins), None)


def _new_link(
    item: Item, approval: Approval, by: User, repliers: list[ModelChoice], only_scores: bool, most_turns: int
) -> Link:
    setup = Setup.frozen_in(approval.run)
    bot = pin_bot(item, setup, approval.run, repliers, most_turns, only_scores=only_scores)
    purpose = "scoring" if only_scores else "conversations"
    return bot.links.create(
        api_approval=approval,
        name=f"API {purpose}, version {setup.version.number}, {by}"[:100],
        # It has no places to run out of: the workspace's caps are its limit.
        most_conversations=0,
        expires_at=timezone.now() + LIFETIME,
        created_by=by,
    )


def _renew(link: Link) -> None:
    """At most once a day, so that calls do not queue to write one row."""
    expires_at = timezone.now() + LIFETIME
    if expires_at - link.expires_at > timedelta(days=1):
        Link.objects.filter(pk=link.pk).update(expires_at=expires_at)


def _conversation_of(submission: Submission, link: Link) -> Conversation:
    content = submission.content
    conversation = Conversation(
        bot=link.bot,
        link=link,
        initial_answer=content.initial_answer,
        code=submission.reference,
        holds_place=False,
    )
    if any(map(conversation.states_distress, typed_in(content))):
        conversation.flag = Flag.DISTRESS
    return conversation


def _turns_of(content: Content, conversation: Conversation) -> list[Turn]:
    """Each question goes with the turn before it. Only the last turn is left for a worker."""
    *earlier, last = content.student_turns
    now = timezone.now()
    answered = [
        Turn(conversation=conversation, number=number, text=text, reply=question, answered_at=now)
        for number, (text, question) in enumerate(zip(earlier, content.said_by("proctor"), strict=True), 1)
    ]
    return [*answered, Turn(conversation=conversation, number=len(answered) + 1, text=last)]


def _refuse_if_archived(item: Item) -> None:
    if item.archived_at:
        raise Refusal("This item is archived, so it takes no students' work. Restore it first.", "archived")


def _why_not_taken(conversation: Conversation) -> Refusal:
    transcript = Transcript(conversation, list(conversation.turns.all()))
    if transcript.is_over:
        return Refusal("This conversation is over.", "over")
    if transcript.is_thinking:
        return Refusal(f"Turn {len(transcript.turns)} is still being answered.", "wrong_turn")
    return Refusal(f"The next turn is number {len(transcript.turns) + 1}.", "wrong_turn")
