import json
import socket
from urllib.request import urlopen

import pytest
from django.conf import settings

from scoring.engines.verdicts import NO_REASON
from tests.factories import CRITERIA
from tests.local.hub import Hub
from tests.processes import cdp, first_admin_link, running, site_url
from tests.provider import error

pytestmark = pytest.mark.slow

SHEET = "answer,explanation,label\n7,whole and over,correct\n7,whole over,partial\n8,idk,incorrect\n1,over,\n"


@pytest.fixture
def files(tmp_path):
    item, sheet = tmp_path / "item.json", tmp_path / "sheet.csv"
    item.write_text(
        json.dumps({"problem": "How many rides?", "answer": 7, "criteria": CRITERIA}), "utf-8-sig"
    )
    sheet.write_text(SHEET)
    return item, sheet


def test_score_prints_only_json_and_touches_neither_torch_nor_the_installation(files, provider, tmp_path):
    variables = {
        "OPENAI_BASE_URL": provider.url,
        "CDP_DATA_DIR": tmp_path / "data",
        "PYTHONPROFILEIMPORTTIME": 1,
    }
    done = cdp("score", *files, "--model", "test-model", "--json", **variables)
    report = json.loads(done.stdout)
    assert done.returncode == 0
    assert [report[key] for key in ("scored", "unscored", "tp", "fn", "fp", "tn")] == [4, 0, 1, 0, 1, 1]
    assert report["metrics"]["mcc"]["value"] == 0.5
    assert [(row["label"], row["complete"]) for row in report["results"]] == [
        ("correct", True),
        ("partial", True),
        ("incorrect", False),
        (None, False),
    ]
    assert "openai" in done.stderr and "torch" not in done.stderr and "sklearn" not in done.stderr
    assert not (tmp_path / "data").exists()


def test_the_local_model_is_downloaded_with_progress_and_only_once(files, tmp_path):
    score = ("score", *files, "--model", "local", "--json")
    with Hub(settings.LOCAL_MODEL) as hub:
        variables = hub.variables(tmp_path / "models") | {"CDP_LOCAL_MODEL": settings.LOCAL_MODEL}
        hub.allowance = 100_000_000
        cut_off = cdp(*score, **variables)
        assert cut_off.returncode == 2 and "what has arrived is kept" in cut_off.stderr

        hub.allowance = 10**12
        done = cdp(*score, **variables)
    assert "Downloading SmolLM2-135M-Instruct: 0.1 GB of 0.3 GB" in done.stderr
    report = json.loads(done.stdout)
    assert (report["model"], report["scored"], report["usage"]["calls"]) == ("SmolLM2-135M-Instruct", 4, 0)
    assert hub.sent == hub.pin.size


def test_the_local_model_scores_with_reasons_and_its_criteria_alone_can_be_compared(files, tmp_path):
    done = cdp(
        "score", *files, "--model", "local", "--reasons", "--json", CDP_LOCAL_MODEL=settings.LOCAL_MODEL
    )
    report = json.loads(done.stdout)
    assert (report["model"], report["scored"]) == ("SmolLM2-135M-Instruct", 4)
    assert NO_REASON not in done.stdout

    # The verdicts from the criteria alone are reversed, and the others are left.
    for row in report["results"]:
        row["by_criteria_alone"] = not row["by_criteria_alone"]
    before, after = tmp_path / "before.json", tmp_path / "after.json"
    before.write_text(done.stdout)
    after.write_text(json.dumps(report))
    compared = json.loads(cdp("compare", before, after, "--criteria-alone", "--json").stdout)
    assert compared["fixed"] + compared["broken"] == 3


def test_score_says_why_it_stopped_and_exits_1(files, provider):
    provider.script = lambda body: error(429, "insufficient_quota")
    done = cdp("score", *files, "--model", "test-model", "--json", OPENAI_BASE_URL=provider.url)
    report = json.loads(done.stdout)
    assert (done.returncode, report["unscored"]) == (1, 4) and "quota" in done.stderr
    assert report["metrics"]["mcc"] == {"value": None, "low": None, "high": None}


def test_score_needs_no_key(files):
    done = cdp("score", *files)
    assert done.returncode == 0
    assert "4 of 4 scored by the built-in scorer" in done.stdout and "read the criteria alone" in done.stdout


@pytest.mark.parametrize(
    ("which", "text", "message"),
    [
        (0, "{not json", "Invalid JSON"),
        (0, '{"problem": "P", "criteria": []}', "criteria"),
        (1, "explanation,label\nidk,corect\n", "Row 2"),
        (1, None, "No such file"),
        (1, SHEET, "OPENAI_API_KEY"),
    ],
)
def test_bad_input_exits_2_with_a_plain_message(files, which, text, message):
    files[which].write_text(text) if text else files[which].unlink()
    done = cdp("score", *files, "--model", "test-model")
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr and "Traceback" not in done.stderr


def test_serve_migrates_serves_styles_keeps_its_secret_and_stops_cleanly(tmp_path):
    links = []
    for _ in range(2):
        with running("serve", "--port", 0, CDP_DATA_DIR=tmp_path) as server:
            link = first_admin_link(server)
            assert json.load(urlopen(f"{site_url(server)}/healthz"))["database"] == "ok"
            assert b"Create my account" in urlopen(link).read()
            assert b"--accent" in urlopen(f"{site_url(server)}/static/css/base.css").read()
            links.append(link.split("/")[-2])
        assert server.returncode == 0
    assert links[0] == links[1]
    assert (tmp_path / "secret-key").stat().st_mode & 0o077 == 0


def test_serve_says_when_its_port_is_taken(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = cdp("serve", "--port", taken.getsockname()[1], CDP_DATA_DIR=tmp_path)
    assert done.returncode == 2 and "--port" in done.stderr
