import threading
import time

from tests.factories import scores_by_keyword
from tests.operations.installation import RESPONSES, START_RUN
from tests.provider import Reply, error
from tests.services import wait_until

A_SECOND = 25


class Limited:
    """A token bucket that holds a second's worth of calls."""

    def __init__(self):
        self.lock, self.left, self.filled = threading.Lock(), 1.0, time.monotonic()
        self.refused = 0

    def __call__(self, body):
        with self.lock:
            now = time.monotonic()
            self.left, self.filled = min(A_SECOND, self.left + (now - self.filled) * A_SECOND), now
            admitted = self.left >= 1
            self.left -= admitted
            self.refused += not admitted
            headers = {
                "x-ratelimit-limit-requests": A_SECOND * 60,
                "x-ratelimit-remaining-requests": int(self.left),
            }
        if admitted:
            return Reply(200, scores_by_keyword(body).body, headers)
        return error(429, "rate_limit_exceeded", headers=headers | {"retry-after-ms": 40})


def test_two_workers_share_a_run_and_together_keep_to_one_rate_limit(team, provider):
    provider.script, size = Limited(), 3 * RESPONSES
    team.serve()
    team.start("worker"), team.start("worker")
    wait_until(lambda: team.health()[1]["workers"] == 2)
    team.python(
        f"url = {provider.url!r}\n" + START_RUN.replace(f"item, {RESPONSES // 3}", f"item, {RESPONSES}")
    )
    wait_until(lambda: team.sql("SELECT count(DISTINCT holder) FROM jobs_unit") == [(2,)])
    # By now each has met the limit with its first wave, and has heard of the other.
    wait_until(lambda: team.count("jobs_unit WHERE state = 'done'") >= size // 3)
    refused_early = provider.script.refused
    wait_until(lambda: team.count("jobs_job WHERE state = 'done'"))
    assert team.count("scoring_result WHERE complete = (label = 'correct')") == team.counted_calls() == size
    # Two workers that each took the whole limit would be refused about as often as they were answered.
    assert provider.script.refused - refused_early < size / 10


def test_two_workers_together_keep_to_a_monthly_cap(team, provider):
    provider.script = scores_by_keyword
    team.serve()
    team.start("worker"), team.start("worker")
    wait_until(lambda: team.health()[1]["workers"] == 2)
    capped = "item = make_item(workspace)\nworkspace.monthly_call_cap = 200\nworkspace.save()"
    script = START_RUN.replace(f"item, {RESPONSES // 3}", "item, 150")
    team.python(f"url = {provider.url!r}\n" + script.replace("item = make_item(workspace)", capped))
    wait_until(lambda: team.count("jobs_job WHERE state = 'paused'") and not team.count("jobs_reservation"))
    assert len(provider.requests) == team.counted_calls() == 200
