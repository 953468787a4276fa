"""The local model's readings are kept, so that it reads a text against a criterion only once."""

from collections.abc import Sequence
from datetime import timedelta

import numpy as np
from django.conf import settings
from django.db.models import Count, F, Q, QuerySet
from django.utils import timezone

from cdp.jobs.models import Job
from cdp.local.batching import run_all
from cdp.local.tasks import Reading
from criteria.rubric import Rubric
from datasets.content import Content, FollowUp, digest
from scoring.engines.local_model.reading import FIXED_WORDING, prompt_for
from scoring.engines.local_model.verdicts import Readings, all_or_none, read_criterion
from scoring.engines.scorers import LOCAL_MODEL_ENGINE
from scoring.engines.verdicts import Verdict, lacks_reason
from scoring.models import Approval, Purpose, Result, Run, StoredReading

# Enough to go back to a recent wording without reading again.
RECENT_RUNS = 5
# Students may finish, and be scored late, after their link has expired.
LINK_GRACE = timedelta(days=1)
# Stands for every response, so it has each part that one can have.
ANY_RESPONSE = Content("1", "2", [FollowUp("3", "4")])


class ReadingStore:
    """One item's readings against one wording of its criteria."""

    def __init__(self, item_id: int, rubric: Rubric) -> None:
        self.item_id = item_id
        self.rubric = rubric
        self.question_keys = [
            digest([settings.LOCAL_MODEL, FIXED_WORDING, prompt_for(rubric, criterion, ANY_RESPONSE).key])
            for criterion in rubric.criteria
        ]

    @property
    def rows(self) -> QuerySet[StoredReading]:
        return StoredReading.objects.filter(item=self.item_id, question_key__in=self.question_keys)

    def readings_needed(self, text_keys: Sequence[str]) -> dict[str, int]:
        """For each of these texts that is not yet wholly read, how many criteria are left."""
        stored = dict(self.rows.values_list("text_key").annotate(Count("pk")))
        questions = len(set(self.question_keys))
        return {key: left for key in text_keys if (left := questions - stored.get(key, 0))}

    def read(self, contents: Sequence[Content]) -> list[Readings]:
        """Each response's readings. Those that are missing are made, and stored."""
        by_key = {content.text_key: content for content in contents}
        rows = self.rows.filter(text_key__in=by_key).values_list(
            "question_key", "text_key", "margin", "state"
        )
        known = {
            (question, text): Reading(margin, np.frombuffer(state, np.float16))
            for question, text, margin, state in rows
        }

        criteria = dict(zip(self.question_keys, self.rubric.criteria, strict=True))
        missing = [
            (question, text) for question in criteria for text in by_key if (question, text) not in known
        ]
        made = run_all(
            read_criterion(self.rubric, criteria[question], by_key[text]) for question, text in missing
        )
        new = {key: reading for key, reading in zip(missing, made, strict=True) if reading}
        self._keep(new)

        known |= new
        return [
            all_or_none([known.get((question, content.text_key)) for question in self.question_keys])
            for content in contents
        ]

    def keep_reasons(self, text_key: str, verdicts: dict[int, Verdict]) -> None:
        """Stores reasons, by their criterion's index, for later runs that ask the same of this text."""
        for index, verdict in verdicts.items():
            row = self.rows.filter(question_key=self.question_keys[index], text_key=text_key)
            agreeing = row.filter(margin__gt=0) if verdict["met"] else row.filter(margin__lte=0)
            agreeing.update(quote=verdict["quote"], reason=verdict["reason"])

    def fill_in_reasons(self, verdicts_by_text: Sequence[tuple[str, list[Verdict]]]) -> None:
        """Gives these verdicts the reasons that were written for earlier runs."""
        rows = self.rows.exclude(reason="").values_list("question_key", "text_key", "quote", "reason")
        written = {(question, text): (quote, reason) for question, text, quote, reason in rows}
        for text, verdicts in verdicts_by_text:
            for question, verdict in zip(self.question_keys, verdicts, strict=False):
                if lacks_reason(verdict) and (question, text) in written:
                    verdict["quote"], verdict["reason"] = written[question, text]

    def _keep(self, readings: dict[tuple[str, str], Reading]) -> None:
        rows = [
            StoredReading(
                item_id=self.item_id,
                question_key=question,
                text_key=text,
                margin=reading.margin,
                state=reading.state.astype(np.float16).tobytes(),
            )
            for (question, text), reading in readings.items()
        ]
        StoredReading.objects.bulk_create(rows, batch_size=200, ignore_conflicts=True)


def clear_unused_readings() -> None:
    """Deletes the readings that no run in use asks for. Any that is needed after all is made again."""
    for item_id in list(StoredReading.objects.values_list("item", flat=True).distinct()):
        runs = _runs_in_use(item_id)
        questions = {key for run in runs for key in ReadingStore(item_id, run.rubric).question_keys}
        texts = Result.with_sealed.filter(run__in=runs).values("text_key")
        StoredReading.objects.filter(item=item_id).exclude(
            question_key__in=questions, text_key__in=texts
        ).delete()


def _runs_in_use(item_id: int) -> list[Run]:
    """The latest runs, unfinished ones, and those whose labels students may yet be scored by."""
    runs = Run.objects.filter(item=item_id, item__archived_at=None).defer("prompt")
    own = runs.filter(engine_name=LOCAL_MODEL_ENGINE)
    recent = [*own[:RECENT_RUNS], *own.filter(purpose=Purpose.WORKING)[:1]]

    behind_links = Q(
        item__bots__tested_in=F("pk"), item__bots__links__expires_at__gt=timezone.now() - LINK_GRACE
    )
    approved = Q(pk__in=Approval.objects.filter(item=item_id).values("run")[:1])
    return [*recent, *own.filter(behind_links | approved | Q(job__state__in=Job.UNFINISHED)).distinct()]
