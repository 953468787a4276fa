import json
import logging

import pytest
from django.db import IntegrityError
from django.test import Client

from cdp.logs import REPEATS_A_MINUTE, JsonFormatter, PlainFormatter
from proctor.views import chat
from scoring.work import ModelScoring
from tests.factories import fill, run_now, scores_by_keyword

PRIVATE = "private-words"


def fail(*arguments, **options):
    raise IntegrityError(f"Failing row contains ({PRIVATE})") from ValueError(PRIVATE)


def written(caplog):
    lines = [JsonFormatter().format(record) for record in caplog.records]
    assert PRIVATE not in str([lines, *map(PlainFormatter().format, caplog.records)])
    return [json.loads(line) for line in lines]


def test_a_failed_job_is_logged_with_its_errors_type_and_place_but_not_its_words(
    item, model, provider, caplog, monkeypatch
):
    caplog.set_level(logging.INFO, "cdp")
    provider.script = scores_by_keyword
    monkeypatch.setattr(ModelScoring, "store", fail)
    fill(item, 1)
    run = run_now(item, model)
    started, failed, ended = written(caplog)
    assert [line["event"] for line in (started, failed, ended)] == ["job_started", "job_failed", "job_ended"]
    assert [error["type"] for error in failed["errors"]] == ["django.db.utils.IntegrityError", "ValueError"]
    assert failed["errors"][0]["frames"][-1].endswith("in fail")
    assert (ended["job"], ended["state"]) == (run.job_id, "paused")


def test_a_failed_request_is_logged_by_its_route_and_not_its_secret_link(db, caplog, monkeypatch):
    monkeypatch.setattr(chat, "student_conversation", fail)
    assert Client(raise_request_exception=False).get(f"/c/{PRIVATE}/").status_code == 500
    [line] = written(caplog)
    assert (line["route"], line["status"]) == ("/c/<slug:token>/", 500)


@pytest.mark.parametrize("library", ["waitress", "asyncio", "celery.app.trace"])
def test_a_librarys_own_words_are_left_out(caplog, library):
    logging.getLogger(library).error(f"Exception while serving /join/{PRIVATE}/ for %s", PRIVATE)
    [line] = written(caplog)
    assert line["logger"] == library and "test_logs.py" in line["source"]


def test_a_repeated_line_is_written_a_few_times_a_minute_and_the_rest_are_counted():
    def warning(seconds, line=1):
        fields = {"name": "cdp.jobs", "levelno": logging.WARNING, "levelname": "WARNING", "msg": "Again"}
        return logging.makeLogRecord(fields | {"created": seconds, "lineno": line})

    [handler] = [each for each in logging.getLogger().handlers if each.name == "stderr"]
    assert sum(bool(handler.filter(warning(30))) for _ in range(5000)) == REPEATS_A_MINUTE
    assert handler.filter(warning(30, line=2))

    assert handler.filter(later := warning(90))
    assert json.loads(JsonFormatter().format(later))["left_out"] == 4990
    assert "4,990 earlier lines" in PlainFormatter().format(later)
