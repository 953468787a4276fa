import pytest
from django.urls import reverse

from datasets.content import Content, FollowUp
from datasets.models import Origin
from datasets.responses import add_responses
from datasets.sheets.layout import guess_layout
from datasets.sheets.responses import read_responses
from datasets.sheets.table import read_table
from tests.factories import run_now

AWKWARD = [
    (Content("-x+4", '=2+3, "so"\nI stopped', (FollowUp("@why", "+1"),)), "partial"),
    (Content("1/3", "'quoted'"), "correct"),
]


@pytest.mark.parametrize("extension", ["csv", "xlsx"])
def test_exported_responses_and_results_import_as_the_same_text(client, item, model, owner, extension):
    add_responses(item, AWKWARD, origin=Origin.WRITTEN, by=owner)
    run = run_now(item, model)
    for url in (reverse("export_responses", args=[item.pk]), reverse("export_results", args=[run.pk])):
        table = read_table(client.get(url, {"as": extension}).content)
        assert [(row.content, row.label) for row in read_responses(table, guess_layout(table))] == AWKWARD
