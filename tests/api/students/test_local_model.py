import pytest
from django.conf import settings as site_settings

from tests.api.students.steps import approve_with, say, score, start


@pytest.mark.slow
@pytest.mark.skipif(bool(site_settings.REDIS_URL), reason="A separate worker would not share these settings")
def test_the_local_model_scores_and_holds_a_conversation(worker, api, item, owner, local_model, settings):
    settings.LOCAL_TURN_SECONDS = 600
    approve_with(item, local_model, by=owner)

    result = score(api, item, follow_ups=[{"question": "Why?", "reply": "It goes over"}]).json()
    assert (len(result["verdicts"]), result["cause"]) == (2, None)

    talk = say(api, start(api, item), 1, "I guessed").json()
    assert len(talk["for_staff"]["turns"][0]["verdicts"]) == 2
    assert talk["for_student"]["message"]
