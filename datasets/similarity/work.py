"""The near-duplicate check and the survey of a set, as a job."""

import random
from dataclasses import dataclass
from typing import Any

import numpy as np
from django.conf import settings

from cdp.jobs.models import Job
from cdp.jobs.work import LocalWork
from cdp.local.processor import in_slices
from datasets.content import Content
from datasets.encoder import encode
from datasets.models import Embedding, Pair, Response, Survey
from datasets.sealing import seal_duplicates
from datasets.similarity.checks import DUPLICATES
from datasets.similarity.kinds import kind_of
from datasets.similarity.neighbours import close_pairs
from datasets.similarity.projection import project
from datasets.similarity.reading import embedding_text
from datasets.similarity.shortcuts import find_shortcuts
from items.editing import lock
from items.models import Item

MOST_POINTS = 600
# Enough to list every pair in a usual set, without listing every pair in a huge one.
PAIRS_LISTED = 20_000
FEWEST_NEIGHBOURS = 3


@dataclass
class CheckResult:
    embeddings: list[Embedding]
    pairs: list[Pair]
    text_keys: dict[int, str]


class CheckWork(LocalWork):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.item = Item.objects.select_related("workspace").get(jobs=job)

    def compute(self, positions: list[int]) -> dict[int, Any]:
        return {
            position: find_duplicates(self.item) if position == DUPLICATES else survey(self.item)
            for position in positions
        }

    def store(self, position: int, result: Any) -> None:
        if position == DUPLICATES:
            store_findings(self.item, result)
        else:
            Survey.objects.update_or_create(item=self.item, defaults=result)


def find_duplicates(item: Item) -> CheckResult:
    """Compares each response that has not been compared yet with all the others."""
    model = settings.EMBEDDING_MODEL
    threshold = item.workspace.similarity_threshold
    responses = Response.with_sealed.filter(item=item).kept().order_by("pk")
    text_keys = dict(responses.values_list("pk", "text_key"))
    ids = list(text_keys)

    vectors, compared = _stored_vectors(item, model, threshold)
    new_rows = [row for row, pk in enumerate(ids) if pk not in compared]
    new_ids = [ids[row] for row in new_rows]
    if not new_ids:
        return CheckResult([], [], {})

    contents = _contents(new_ids)
    texts = {pk: embedding_text(content) for pk, content in in_slices(contents.items()) if pk not in vectors}
    if texts:
        vectors |= zip(texts, encode(model, list(texts.values())), strict=True)
    embeddings = [
        Embedding(response_id=pk, model_name=model, vector=vectors[pk].tobytes(), compared_at=threshold)
        for pk in new_ids
    ]

    most_each = max(FEWEST_NEIGHBOURS, PAIRS_LISTED // len(ids))
    close = close_pairs(np.stack([vectors[pk] for pk in ids]), new_rows, threshold, most_each)
    found = [(ids[first], ids[second], cosine) for first, second, cosine in close]
    contents |= _contents(list({pk for pair in found for pk in pair[:2]} - contents.keys()))

    pairs = []
    for first, second, cosine in in_slices(found):
        kind = kind_of(contents[first], contents[second])
        pairs.append(Pair(item_id=item.pk, first_id=first, second_id=second, similarity=cosine, kind=kind))
    return CheckResult(embeddings, pairs, text_keys)


def _stored_vectors(item: Item, model: str, threshold: float) -> tuple[dict[int, np.ndarray], set[int]]:
    """Each response's vector, and the responses that need not be compared again at this threshold."""
    stored = Embedding.objects.filter(response__item=item, model_name=model)
    vectors = {}
    compared = set()
    for pk, vector, compared_at in stored.values_list("response", "vector", "compared_at"):
        vectors[pk] = np.frombuffer(vector, np.float32)
        if compared_at is not None and compared_at <= threshold:
            compared.add(pk)
    return vectors, compared


def store_findings(item: Item, findings: CheckResult) -> None:
    """Stores the embeddings and pairs, and seals any duplicate of a sealed response."""
    lock(item)
    # A response that was edited meanwhile has a later check of its own.
    current = {
        pk
        for pk, key in Response.with_sealed.filter(item=item).values_list("pk", "text_key")
        if findings.text_keys.get(pk) == key
    }

    Embedding.objects.bulk_create(
        (embedding for embedding in findings.embeddings if embedding.response_id in current),
        batch_size=1000,
        update_conflicts=True,
        update_fields=["compared_at"],
        unique_fields=["response", "model_name"],
    )

    pairs = (pair for pair in findings.pairs if {pair.first_id, pair.second_id} <= current)
    Pair.objects.bulk_create(pairs, batch_size=1000, ignore_conflicts=True)
    seal_duplicates(item)


def survey(item: Item) -> dict[str, Any]:
    """Works out the map and the shortcuts for the Health page."""
    revision = Item.objects.get(pk=item.pk).revision
    responses = list(item.responses.labelled().order_by("pk"))

    sample = random.Random(0).sample(responses, min(len(responses), MOST_POINTS))
    stored = Embedding.objects.filter(response__in=sample, model_name=settings.EMBEDDING_MODEL).order_by(
        "response"
    )
    vectors = {
        pk: np.frombuffer(vector, np.float32) for pk, vector in stored.values_list("response", "vector")
    }
    places = project(np.stack(list(vectors.values()))).round(3).tolist() if vectors else []

    return {
        "item_revision": revision,
        "shortcuts": find_shortcuts([each.content for each in responses], [each.label for each in responses]),
        "points": [[pk, *place] for pk, place in zip(vectors, places, strict=True)],
    }


def _contents(ids: list[int]) -> dict[int, Content]:
    found = Response.with_sealed.only("initial_answer", "explanation", "follow_ups").in_bulk(ids)
    return {pk: response.content for pk, response in found.items()}
