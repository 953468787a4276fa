"""The data operations. Each method gets ready, and returns the part to be timed."""

import random
import re
from collections.abc import Callable
from functools import partial
from typing import Any, Self

from django.conf import settings
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from benchmarks.harness import signed_in
from cdp.accounts.models import User, Workspace
from cdp.connections.choices import ModelChoice
from cdp.connections.models import Connection
from cdp.jobs.driver import drive
from cdp.jobs.models import Job
from datasets.encoder import encode
from datasets.sheets.export import to_csv, to_xlsx
from datasets.similarity.checks import request_check, unchecked
from items.models import Item
from tests.factories import make_item, scores_by_keyword
from tests.provider import Provider
from tests.seeding import connect, new_workspace, tested_item
from tests.writing import labelled_responses, paragraph

Timed = Callable[[], object]


class Operations:
    def __init__(self, rows: int) -> None:
        self.rows, self.dice, self.provider = rows, random.Random(rows), Provider(scores_by_keyword)

    def __enter__(self) -> Self:
        self.provider.__enter__()
        if not Workspace.objects.exists():
            new_workspace("maths")
            connect(self.provider.url)
        self.workspace, self.owner = Workspace.objects.get(), User.objects.get()
        self.model, self.client = ModelChoice(Connection.objects.get(), "new-model"), signed_in(self.owner)
        # The first request loads the site's code.
        self.client.get(reverse("workspace", args=[self.workspace.pk]))
        return self

    def __exit__(self, *exception: object) -> None:
        self.provider.__exit__(*exception)

    def import_csv(self) -> Timed:
        return self._import(to_csv)

    def import_xlsx(self) -> Timed:
        return self._import(to_xlsx)

    def export_csv(self) -> Timed:
        return partial(self._get, reverse("export_responses", args=[self._item().pk]))

    def export_xlsx(self) -> Timed:
        return partial(self._get, reverse("export_responses", args=[self._item().pk]) + "?as=xlsx")

    def start_run(self) -> Timed:
        url = reverse("runs", args=[self._item().pk])
        return partial(self._post, url, {"scorer": self.model.key, "afresh": "on"})

    def export_bundle(self) -> Timed:
        return partial(self._get, reverse("export_item", args=[self._item().pk]))

    def import_bundle(self) -> Timed:
        bundle = SimpleUploadedFile("item", self._get(reverse("export_item", args=[self._item().pk])))
        return partial(self._post, reverse("import_item", args=[self.workspace.pk]), {"bundle": bundle})

    def check(self) -> Timed:
        encode(settings.EMBEDDING_MODEL, ["This loads the model."])
        return partial(self._check, self._item())

    def check_one_more(self) -> Timed:
        self.check()()
        item, typed = self._item(), {"explanation": paragraph(random.Random(0)), "label": "correct"}
        self._post(reverse("responses", args=[item.pk]), typed)
        return partial(self._check, item)

    def _item(self) -> Item:
        """The same responses and two finished runs, whichever operations came before."""
        if not Item.objects.filter(runs__number=2).exists():
            tested_item(self.dice, self.workspace, self.rows, self.model, self.owner)
            Job.objects.update(state=Job.State.DONE)
        item = Item.objects.filter(runs__number=2).earliest("pk")
        for run in item.runs.filter(number__gt=2):
            run.delete()
        return item

    def _import(self, write: Callable[..., bytes]) -> Timed:
        """Both requests are timed: the preview, and its confirmation."""
        item, responses = make_item(self.workspace), labelled_responses(self.dice, self.rows)
        cells = [[content.initial_answer, content.explanation, label] for content, label in responses]
        sheet = write(["Answer", "Explanation", "Label"], cells)
        preview_url = reverse("preview_import", args=[item.pk])
        confirm_url = reverse("confirm_import", args=[item.pk])

        def preview_and_confirm() -> None:
            preview = self.client.post(preview_url, {"file": SimpleUploadedFile("sheet", sheet)}).text
            chosen = dict(re.findall(r'name="(file_key|layout_key)" value="([^"]*)"', preview))
            chosen |= {"initial_answer": 0, "explanation": 1, "label": 2}
            self.client.post(confirm_url, chosen | {"file": SimpleUploadedFile("sheet", sheet)})
            assert item.responses.labelled().count() == self.rows

        return preview_and_confirm

    def _check(self, item: Item) -> None:
        drive(request_check(item).pk)
        assert not unchecked(item).exists()

    def _get(self, url: str) -> bytes:
        reply = self.client.get(url)
        assert reply.status_code == 200
        return reply.content

    def _post(self, url: str, form: dict[str, Any]) -> None:
        assert self.client.post(url, form).status_code == 302
