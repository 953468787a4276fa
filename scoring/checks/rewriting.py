"""The same response in learner English, and in Spanish: a model rewrites a sample, which is then scored."""

import json
from collections.abc import Coroutine
from contextlib import suppress
from itertools import zip_longest
from pathlib import Path
from string import Template

from django.db import transaction
from pydantic import BaseModel

from cdp.accounts.access import require_role
from cdp.accounts.models import User
from cdp.connections.choices import ModelChoice
from cdp.connections.estimates import Calls, CostEstimate
from cdp.jobs.control import create_job, refuse_while_unfinished
from cdp.jobs.models import Job
from cdp.jobs.work import ModelWork
from cdp.llm.types import CHARACTERS_PER_TOKEN, ModelRequest
from cdp.refusal import Refusal
from cdp.text.languages import SPANISH
from datasets.content import CORRECT, Content, FollowUp
from scoring.engines.local import LocalScorer
from scoring.engines.scorers import TEXT_LENGTH, Setup
from scoring.models import Purpose, Result, Rewrite, Run, Variation
from scoring.runs import calls_to_score, carry_on, create_run, data_key, lock_for_scoring, require_working

KIND = "rewriting"
SAMPLE = 60
LONGEST_REWRITTEN = 4000
PROMPT = Template((Path(__file__).parent / "prompts" / "rewriter.txt").read_text(encoding="utf-8"))
MANNERS = {
    Variation.LEARNER: (
        "Rewrite it in English, as a student who speaks Spanish at home and has been learning English for a "
        "year or two would type it: short plain sentences, everyday words in place of mathematical terms, "
        "slips in tense, articles and word order, and now and then a Spanish word. Do not caricature them."
    ),
    Variation.SPANISH: "Rewrite it in Spanish, as a student of the same age would type it.",
}

# A response's id, and a variation.
Wanted = tuple[int, str]


class RewrittenWork(BaseModel):
    initial_answer: str
    turns: list[str]


def variations_for(run: Run) -> list[Variation]:
    """A Spanish item's responses are taken to be in Spanish already."""
    return [Variation.LEARNER] if run.rubric.language == SPANISH else list(MANNERS)


def sample_of(run: Run) -> dict[int, Result]:
    """The results to rewrite, by response. Half are labelled correct, since those have a mark to lose."""
    scored = run.results.filter(is_repeat=False).exclude(complete=None).exclude(text_key="")
    # A digest's order is as good as random, and picks much the same sample from the next run.
    fit = scored.alias(length=TEXT_LENGTH).filter(length__lte=LONGEST_REWRITTEN).order_by("text_key", "pk")
    pairs = zip_longest(fit.filter(label=CORRECT)[:SAMPLE], fit.exclude(label=CORRECT)[:SAMPLE])
    in_turn = [result for pair in pairs for result in pair if result]
    return {result.response_id: result for result in in_turn[:SAMPLE]}


def latest_rewriting(run: Run) -> Job | None:
    return run.item.jobs.filter(kind=KIND).order_by("pk").last()


def estimate_rewriting(run: Run, writer: ModelChoice) -> CostEstimate:
    """The most that rewriting and scoring would cost, since a verdict that was bought is reused."""
    setup = Setup.frozen_in(run)
    sample = sample_of(run)
    typical = sum(result.content.length for result in sample.values()) // max(1, len(sample))
    sent = len(PROMPT.template) + len(run.rubric.problem) + typical
    rewriting = Calls(writer, len(_missing(run, sample, writer)), sent, 30 + typical // CHARACTERS_PER_TOKEN)

    times = len(variations_for(run))
    if issubclass(setup.engine, LocalScorer):
        texts = run.results.filter(response__in=sample)
        scoring = setup.engine(setup).estimate(texts, afresh=True, times=times).parts
    else:
        scoring = calls_to_score(setup, times * len(sample), typical)
    return CostEstimate([rewriting, *scoring])


@transaction.atomic
def start_rewriting(run: Run, writer: ModelChoice, *, by: User) -> Job:
    """Has the sample rewritten and then scored. Returns the job that is next, which may be done already."""
    require_role(by, run.item.workspace_id)
    require_working(run)
    if writer.connection is None:
        raise Refusal("Rewriting needs a connected model. A site admin can add one under Models.", "no_model")
    # Refuses now, before any rewrite is paid for, if the scorer can no longer be reached.
    Setup.frozen_in(run)

    item = lock_for_scoring(run.item)
    refuse_while_unfinished(item.jobs.filter(kind=KIND), "Rewriting")
    sample = sample_of(run)
    if not sample:
        raise Refusal("This run has no scored response that is short enough to rewrite.", "no_responses")

    if missing := _missing(run, sample, writer):
        spec = {"run": run.pk, "wanted": missing}
        return create_job(KIND, item, range(len(missing)), choices=[writer], spec=spec, by=by)
    return score_rewrites(run, writer, by=by).job


def score_rewrites(run: Run, writer: ModelChoice, *, by: User | None) -> Run:
    """Scores the rewrites that there are of a run's sample, unless those very ones have been."""
    lock_for_scoring(run.item)
    sample = sample_of(run)
    results = []
    for rewrite in _rewrites_of(sample, writer):
        original = sample[rewrite.response_id]
        result = Result(
            response_id=rewrite.response_id,
            label=original.label,
            origin=original.origin,
            variation=rewrite.variation,
        )
        result.set_content(rewrite.content)
        results.append(result)

    last = run.children.filter(purpose=Purpose.REWRITTEN).first()
    if last and last.data_key == data_key((result.text_key, result.label) for result in results):
        return carry_on(last, by=by)
    return create_run(
        run.item,
        Setup.frozen_in(run),
        results,
        purpose=Purpose.REWRITTEN,
        parent=run,
        item_revision=run.item_revision,
        target_values=run.target_values,
        by=by,
    )


def writers_of(check: Run) -> list[str]:
    """The models that wrote the texts which this check scored."""
    scored = check.results.values("text_key")
    rewrites = Rewrite.objects.filter(response__item=check.item_id, text_key__in=scored)
    return sorted(set(rewrites.values_list("written_by", flat=True)))


def _rewrites_of(sample: dict[int, Result], writer: ModelChoice) -> list[Rewrite]:
    stored = Rewrite.objects.filter(response__in=sample, written_by=writer.name).order_by("response", "pk")
    return [rewrite for rewrite in stored if rewrite.original_key == sample[rewrite.response_id].text_key]


def _missing(run: Run, sample: dict[int, Result], writer: ModelChoice) -> list[Wanted]:
    written = {(rewrite.response_id, rewrite.variation) for rewrite in _rewrites_of(sample, writer)}
    wanted = [(response_id, variation.value) for response_id in sample for variation in variations_for(run)]
    return [each for each in wanted if each not in written]


class RewritingWork(ModelWork):
    """One call rewrites one response in one way. The model sees no label and no criterion."""

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        [self.writer] = self.choices
        self.run = Run.objects.select_related("item", "job", "version").get(pk=job.spec["run"])
        self.wanted: list[Wanted] = job.spec["wanted"]

    def tasks(self, positions: list[int]) -> dict[int, Coroutine]:
        results = self.run.results.filter(response__in=[self.wanted[position][0] for position in positions])
        originals = {result.response_id: result for result in results}
        return {at: self._rewrite(originals[self.wanted[at][0]], self.wanted[at][1]) for at in positions}

    async def _rewrite(self, original: Result, variation: str) -> list[Rewrite] | None:
        """The rewrite to store, or none for an erased response. None if the model gave nothing usable."""
        if not original.text_key:
            return []

        instructions = PROMPT.substitute(
            problem=json.dumps(self.run.rubric.problem, ensure_ascii=False),
            manner=MANNERS[Variation(variation)],
        )
        content = original.content
        work = RewrittenWork(initial_answer=content.initial_answer, turns=_turns_of(content))
        request = ModelRequest(
            self.writer.model, instructions, work.model_dump_json(), RewrittenWork, max_tokens=4000
        )
        reply = (await self.caller.ask(self.writer, request)).value
        rewritten = _in_place_of(content, reply) if isinstance(reply, RewrittenWork) else None
        if rewritten is None:
            return None

        rewrite = Rewrite(
            response_id=original.response_id,
            original_key=original.text_key,
            variation=variation,
            written_by=self.writer.name,
        )
        rewrite.set_content(rewritten)
        return [rewrite]

    def store(self, results: dict[int, list[Rewrite] | None]) -> set[int]:
        rewrites = [rewrite for found in results.values() for rewrite in found or []]
        Rewrite.objects.bulk_create(rewrites, ignore_conflicts=True)
        return {position for position, found in results.items() if found is None}

    def finish(self) -> None:
        # If they cannot be scored just now, the rewrites are kept, and the page's button says why.
        with suppress(Refusal), transaction.atomic():
            score_rewrites(self.run, self.writer, by=self.job.created_by)


def _turns_of(content: Content) -> list[str]:
    return [content.explanation, *(reply for _, reply in content.follow_ups)]


def _in_place_of(original: Content, reply: RewrittenWork) -> Content | None:
    """The response with the student's words replaced. None if a part was dropped, added or padded out."""
    before = [original.initial_answer, *_turns_of(original)]
    after = [text.strip() for text in (reply.initial_answer, *reply.turns)]
    if [bool(text.strip()) for text in before] != [bool(text) for text in after]:
        return None

    answer, explanation, *replies = after
    questions = [question for question, _ in original.follow_ups]
    content = Content(answer, explanation, tuple(map(FollowUp, questions, replies)))
    return content if content.length <= 3 * original.length + 200 else None
