"""A pupil's way through an assignment. They have no account: their code is their authority."""

from dataclasses import dataclass
from datetime import timedelta

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.translation import gettext

from cdp.classes.codes import HALF, LENGTH, read_code
from cdp.classes.masking import mask, unmask
from cdp.classes.models import Assignment, Pupil, PupilWork, SetItem
from cdp.refusal import Refusal
from cdp.text.languages import ENGLISH
from proctor import conversations, places
from proctor.engine.distress import states_distress
from proctor.models import Bot, new_token

MOST_WRONG_TRIES = 10
LOCKED_FOR = timedelta(minutes=15)


@dataclass(frozen=True)
class ItemProgress:
    """How far a pupil is with one item. It says nothing of how well they did."""

    position: int
    is_started: bool
    is_finished: bool
    is_open: bool

    @property
    def is_to_do(self) -> bool:
        return self.is_open and not self.is_finished


def language_of_assignment(token: str) -> str:
    """Its first item's language, or nothing if the token is not an assignment's."""
    return _first_language(SetItem.objects.filter(assignment__token=token))


def language_of_item(token: str, number: int) -> str:
    return _first_language(SetItem.objects.filter(assignment__token=token, position=number)) or ENGLISH


def language_of_class(class_id: int) -> str:
    """The language of its latest assignment."""
    return _first_language(SetItem.objects.filter(assignment__school_class=class_id)) or ENGLISH


def _first_language(set_items: QuerySet[SetItem]) -> str:
    first = set_items.select_related("link__bot").order_by("-assignment", "position").first()
    return first.link.bot.language if first else ""


def admitted_pupils() -> QuerySet[Pupil]:
    return Pupil.objects.filter(removed_at=None, school_class__archived_at=None)


def pupil_with_code(typed: str, among: QuerySet[Pupil]) -> Pupil:
    """Finds whose code it is.

    Wrong tries are counted against the code that begins the same way, and never against an address, which a
    whole school may share. So guessing is slow from any number of computers, and holds up nobody else.
    """
    code = read_code(typed)
    wrong = Refusal(
        gettext("That code is not right. Check it against your slip, or ask your teacher."), "wrong_code"
    )
    if len(code) != LENGTH:
        raise wrong

    alike = among.filter(code__range=(code[:HALF], code[:HALF] + "Z" * HALF))
    lapsed = timezone.now() - LOCKED_FOR
    for pupil in alike:
        if pupil.wrong_tries >= MOST_WRONG_TRIES and pupil.wrong_since and pupil.wrong_since > lapsed:
            message = gettext("There have been too many wrong tries. Wait 15 minutes, or ask for a new code.")
            raise Refusal(message, "locked")
        if pupil.code == code:
            return pupil

    if alike:
        alike.exclude(wrong_since__gt=lapsed).update(wrong_tries=0, wrong_since=timezone.now())
        alike.update(wrong_tries=F("wrong_tries") + 1)
    raise wrong


def progress_of(pupil: Pupil, assignment: Assignment) -> list[ItemProgress]:
    work = pupil.work.filter(set_item__assignment=assignment)
    endings = work.values_list("set_item", "conversation__outcome", "conversation__erased")
    is_finished = {set_item_id: bool(outcome or erased) for set_item_id, outcome, erased in endings}

    set_items = assignment.set_items.values_list("pk", "position", "link__bot__item__archived_at")
    return [
        ItemProgress(
            position, pk in is_finished, is_finished.get(pk, False), assignment.is_open and not archived
        )
        for pk, position, archived in set_items
    ]


@transaction.atomic
def start_work(pupil: Pupil, set_item: SetItem, answer: str) -> PupilWork:
    """Begins the pupil's one conversation about an item, or returns the one that they began elsewhere.

    Once the item has closed it refuses, unless the answer states distress, which their teacher must hear of.
    """
    Pupil.objects.select_for_update(no_key=True).only("pk").get(pk=pupil.pk)
    work = pupil.work.filter(set_item=set_item).first()
    if work is None:
        link = set_item.link
        typed_names: list[str] = []
        masked = _masked(answer, pupil, link.bot, typed_names)
        is_urgent = states_distress(answer, link.bot.rubric.problem)
        conversation = places.start(
            link.bot, link, token=new_token(), answer=masked, even_if_closed=is_urgent
        )
        work = pupil.work.create(set_item=set_item, conversation=conversation, typed_names=typed_names)

    if answer != work.conversation.first_words:
        conversations.listen(work.conversation, answer)
    return work


def began_with(work: PupilWork, answer: str) -> bool:
    return unmask(work.conversation.first_words, work.typed_names) == answer


def take_turn(work: PupilWork, number: int, text: str) -> str:
    """Has a turn saved and answered, and returns it as it is stored, without the class's names."""
    conversation = work.conversation
    if _masked(text, work.pupil, conversation.bot, []) == text:
        conversations.say(conversation, number, text)
        return text

    with transaction.atomic():
        # Another tab may be adding names too.
        work.refresh_from_db(fields=["typed_names"], from_queryset=PupilWork.objects.select_for_update())
        masked = _masked(text, work.pupil, conversation.bot, work.typed_names)
        work.save(update_fields=["typed_names"])
        # A mask must never hide a statement of distress.
        conversations.listen(conversation, text)
        conversations.say(conversation, number, masked)
    return masked


def _masked(text: str, pupil: Pupil, bot: Bot, typed_names: list[str]) -> str:
    names = Pupil.objects.filter(school_class=pupil.school_class_id).values_list("name", flat=True)
    rubric = bot.rubric
    item_text = [rubric.problem, rubric.answer, rubric.figure_description, rubric.guidance, *rubric.criteria]
    return mask(text, names, " ".join(item_text), typed_names)
