import json
import re

import pytest
from django.urls import reverse

from tests.processes import cdp

QUIZ = "Total points,Q1,Say more,Marks\n1,03. Apr,x ≤ 4,0\n"


@pytest.fixture
def files(tmp_path):
    (tmp_path / "item.json").write_text('{"problem": "Solve 3x ≤ 12", "criteria": ["Divides"]}', "utf-8")
    (tmp_path / "quiz.csv").write_text(QUIZ, "mac-roman")
    return tmp_path / "item.json", tmp_path / "quiz.csv"


@pytest.mark.slow
def test_score_takes_the_previews_choices_as_options(files, provider):
    columns = ["--column=initial_answer=Q1", "--column=explanation=say more", "--column=label=D"]
    choices = [*columns, "--encoding=mac-roman", "--dates=day/month"]
    done = cdp("score", *files, *choices, "--model=test-model", "--json", OPENAI_BASE_URL=provider.url)
    [row] = json.loads(done.stdout)["results"]
    assert (row["initial_answer"], row["explanation"], row["label"]) == ("3/4", "x ≤ 4", "incorrect")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--column=mark=D", "ROLE is one of"),
        ("--column=label=Grade", "No column is headed “Grade”"),
        ("--encoding=utf-8", "not in the encoding"),
    ],
)
def test_similar_refuses_a_choice_that_does_not_fit(files, option, message):
    done = cdp("similar", files[1], option)
    assert done.returncode == 2 and message in done.stderr


@pytest.mark.slow
def test_an_unclear_column_names_its_option_to_the_command_but_not_on_the_page(files, client, item):
    assert re.search(r"Here, use --column \w+=HEADING", cdp("similar", files[1]).stderr)

    with files[1].open("rb") as sheet:
        page = client.post(reverse("preview_import", args=[item.pk]), {"file": sheet}).text
    assert "not clear which column" in page and "--column" not in page


@pytest.mark.slow
def test_an_oversized_item_file_is_refused(files):
    files[0].write_text(json.dumps({"problem": "x" * 2**20, "criteria": ["Divides"]}))
    done = cdp("score", *files)
    assert done.returncode == 2 and "larger than 1 MB" in done.stderr


@pytest.mark.slow
def test_score_takes_one_items_rows_only_when_told_and_labels_by_majority(files, provider):
    files[1].write_text("item_id,explanation,A1,A2,A3\nQ1,One,1,1,0\nQ2,Two,1,1,1\nQ1,Three,0,0,1\n")
    options = [*(f"--column=rater=A{number}" for number in (1, 2, 3)), "--model=test-model", "--json"]

    refused = cdp("score", *files, *options, OPENAI_BASE_URL=provider.url)
    assert refused.returncode == 2 and "--item-id ID or --all-items" in refused.stderr

    done = cdp("score", *files, *options, "--item-id=Q1", OPENAI_BASE_URL=provider.url)
    assert [row["label"] for row in json.loads(done.stdout)["results"]] == ["correct", "incorrect"]
