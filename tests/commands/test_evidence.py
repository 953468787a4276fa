import gzip
import json

import pytest

from cdp.transfer.bundle_export import export_bundle
from criteria.versions import save_version
from datasets.responses import remove_response
from tests.factories import CRITERIA, add, fill
from tests.processes import cdp

pytestmark = pytest.mark.slow


@pytest.fixture
def score(provider):
    return lambda *given: cdp("score", *given, "--model", "test-model", OPENAI_BASE_URL=provider.url)


def test_score_gives_the_checklist_for_the_columns_that_are_named(score, tmp_path):
    item, sheet = tmp_path / "item.json", tmp_path / "sheet.csv"
    item.write_text(json.dumps({"problem": "How many rides?", "criteria": CRITERIA}))
    kinds = ["whole over {},correct,1,1,English,1", "whole past {},correct,1,1,Spanish,1"]
    kinds += ["a guess {},incorrect,0,0,English,0"]
    rows = [kind.format(number) for number in range(10) for kind in kinds]
    sheet.write_text("\n".join(["explanation,label,ann,ben,home,second", *rows]))
    columns = [f"--column={each}" for each in ("rater=ann", "rater=ben", "group=home", "criterion_2=second")]

    report = json.loads(score(item, "--json", sheet, *columns).stdout)
    groups = [(each["name"], each["value"], each["count"], each["fnr"]["value"]) for each in report["groups"]]
    assert groups == [("home", "English", 20, 0), ("home", "Spanish", 10, 1)]
    assert report["groups"][1]["flagged"] and report["human"]["kappa"]["value"] == 1
    assert [(each["number"], each["metrics"]["fnr"]["value"]) for each in report["criteria"]] == [(2, 0.5)]

    printed = score(item, sheet, *columns).stdout
    assert f"{report['checklist']['summary']}." in printed and "Criterion 2: wrong on 10 of 30" in printed

    alone = score(item)
    assert alone.returncode == 2 and "Give a sheet" in alone.stderr


def test_a_bundle_gives_its_latest_criteria_and_with_no_sheet_its_working_set(score, item, owner, tmp_path):
    remove_response(fill(item, 2)[0], by=owner)
    add(item, "An unlabelled draft", "")
    save_version(item, criteria=CRITERIA[:1], edition=1, by=owner)
    bundle, packed, sheet = tmp_path / "item.json", tmp_path / "item.json.gz", tmp_path / "sheet.csv"
    bundle.write_bytes(export_bundle(item)[0])
    packed.write_bytes(gzip.compress(bundle.read_bytes()))
    sheet.write_text("explanation,label\nwhole,correct\n")

    own = json.loads(score(bundle, "--json").stdout)
    assert [own[key] for key in ("scored", "tp", "fn", "fp", "tn")] == [5, 1, 0, 2, 2]
    [only] = json.loads(score(packed, sheet, "--json").stdout)["results"]
    assert (only["complete"], len(only["verdicts"])) == (True, 1)

    bundle.write_bytes(bundle.read_bytes().replace(b'"label":"partial"', b'"label":"half"'))
    damaged = score(bundle)
    assert (
        damaged.returncode == 2 and "item.json: The bundle is damaged at responses/1/label" in damaged.stderr
    )
