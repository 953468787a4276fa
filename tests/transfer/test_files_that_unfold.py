"""Small files that describe far more than the limits allow."""

import gzip
import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from cdp.transfer.bundle_import import read_bundle
from critique.lab.case_sheets import read_cases
from datasets.sheets.errors import SheetError
from tests.datasets.sheets.files import HEADINGS, edited_xlsx, ods, with_part, xlsx

CASES = [["problem", "criteria", "history", "reply"], ["3 × 4", "Multiplies", "12", "Why?"]]
VERSION = {"criteria": ["Multiplies"], "created_at": "2026-01-05T09:00:00Z"}
RUN = {
    "problem": "3 × 4",
    "purpose": "working",
    "version_number": 1,
    "started_at": "2026-01-05T09:00:00Z",
    "model_names": [],
    "prompt": "",
    "settings": {},
    "target_values": [0.5, 0.5, 0.5],
    "results": [],
}


def repeated_rows():
    return ods([["x"] * 1_500], {1: 'table:number-rows-repeated="40000"'})


def repeated_text_in_ods():
    return ods([["x" * 100_000]], {1: 'table:number-rows-repeated="40000"'})


def repeated_text_in_xlsx():
    return xlsx(Class=[["x" * 30_000] * 100] * 100)


def endless_styles():
    def pad(styles):
        return styles.replace(b"</cellXfs>", b"<xf/>" * 4_000_000 + b"</cellXfs>")

    return with_part(xlsx(Class=[HEADINGS]), "xl/styles.xml", pad)


@pytest.mark.parametrize(
    ("make", "limit"),
    [
        (repeated_rows, "10,000,000 cells"),
        (repeated_text_in_ods, "40,000,000 characters"),
        (repeated_text_in_xlsx, "40,000,000 characters"),
        (lambda: ods([["x" * 500]], {1: 'table:number-rows-repeated="40000"'}), "nearly all repeats"),
        (endless_styles, "15 MB of styles"),
        (lambda: b"explanation" + b",reply_1" * 1_500 + b"\nx" * 40_000, "10,000,000 cells"),
    ],
)
def test_a_sheet_that_unfolds_is_refused_by_its_limit(client, item, make, limit):
    data = make()
    page = client.post(reverse("preview_import", args=[item.pk]), {"file": SimpleUploadedFile("sheet", data)})
    assert limit in page.text
    with pytest.raises(SheetError, match=limit):
        read_cases(data)


def test_hidden_cases_are_not_taken_unasked():
    with pytest.raises(SheetError, match="hidden or filtered rows: 2"):
        read_cases(edited_xlsx(CASES, lambda book, sheet: sheet.set_row(1, options={"hidden": True})))


def bundle(**parts):
    item = {"title": "Fours", "problem": "3 × 4"}
    whole = {
        "format": "cdp-item",
        "version": 1,
        "item": item,
        "versions": [VERSION],
        "responses": [],
        "runs": [],
    }
    return json.dumps(whole | parts).encode()


def one_long_response_scored_often():
    results = [{"response_index": 0, "label": ""}] * 6_000
    return bundle(
        responses=[{"origin": "written", "explanation": "x" * 20_000}], runs=[RUN | {"results": results}]
    )


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: gzip.compress(bundle(runs=[{}] * 200_000)), "500 times its size"),
        (lambda: bundle(runs=[RUN | {"results": [{}] * 90_000}]), "damaged at runs/0/results/0"),
        (lambda: bundle(runs=[{}] * 700_000), "records are empty"),
        (lambda: bundle(runs=[{"a": "\\"}] * 200_000), "records are empty"),
        (lambda: bundle(runs=[[]] * 200_000), "records are empty"),
        (lambda: bundle(runs=[RUN] * 10_001), "at most 10000"),
        (one_long_response_scored_often, "more than can be imported"),
    ],
)
def test_a_bundle_that_unfolds_is_refused(client, item, make, message):
    url = reverse("import_item", args=[item.workspace_id])
    assert message in client.post(url, {"bundle": SimpleUploadedFile("bundle", make())}).text
    assert item.workspace.items.count() == 1


def test_a_gzipped_bundle_within_the_limits_is_imported(client, item):
    upload = SimpleUploadedFile("bundle", gzip.compress(bundle(runs=[RUN])))
    client.post(reverse("import_item", args=[item.workspace_id]), {"bundle": upload})
    assert item.workspace.items.get(title="Fours").runs.count() == 1


@pytest.mark.slow
def test_a_bundle_of_over_100_mb_is_read():
    working = 'So "the half" is ' + r"\frac{1}{2}, " * 30
    responses = [{"origin": "imported", "explanation": f"{working}{number}"} for number in range(210_000)]
    results = [{"response_index": number, "label": "correct"} for number in range(210_000)]
    text = bundle(responses=responses, runs=[RUN | {"results": results}] * 2)
    assert len(text) > 100 * 2**20

    read = read_bundle(gzip.compress(text, 6))

    assert read.responses[-1].explanation == f"{working}209999"
    assert [len(run.results) for run in read.runs] == [210_000, 210_000]
