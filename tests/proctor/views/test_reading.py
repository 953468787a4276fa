"""A plain link's conversations, as their creator reads them."""

import pytest
from django.urls import reverse

from proctor.conversations import say, store_answer
from proctor.engine.proctorbot import TurnResult
from proctor.engine.questions import OPENING
from proctor.links import make_link
from scoring.engines.verdicts import Scored, Verdict
from tests.factories import CRITERIA, fill, run_now


@pytest.fixture
def conversations(item, model, owner):
    """Three on one link, oldest first. Each met only the first criterion."""
    fill(item, 1)
    run_now(item, model)
    link = make_link(item, days=1, most_turns=4, most_conversations=9, name="7B", by=owner)
    verdicts = [Verdict(quote="", reason=f"It is {met}.", met=met) for met in (True, False)]

    made = [link.conversations.create(bot=link.bot, initial_answer="7") for _ in range(3)]
    for conversation in made:
        turn = say(conversation, 1, "Rides are whole", have_answered=lambda turn: None)
        store_answer(turn, TurnResult(Scored(verdicts), "Can you say more?"))
    return made


def test_the_list_names_the_criteria_that_were_not_met(client, item, conversations):
    page = client.get(reverse("conversations", args=[item.pk])).text
    assert page.count(CRITERIA[1]) == 3 and CRITERIA[0] not in page


def test_a_conversation_has_each_criterion_beside_its_verdict_and_leads_to_its_neighbours(
    client, conversations
):
    oldest, middle, newest = conversations

    page = client.get(middle.get_absolute_url()).text

    places = [page.index(text) for text in (OPENING, "2. Not met", CRITERIA[1], "It is False.", "Behind the")]
    assert places == sorted(places)
    assert f'rel="prev" href="{newest.get_absolute_url()}"' in page
    assert f'rel="next" href="{oldest.get_absolute_url()}"' in page
