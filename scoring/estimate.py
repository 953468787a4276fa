"""What a run would take, before it starts."""

from dataclasses import dataclass

from django.db.models import Count, Sum, TextField
from django.db.models.functions import Cast, Length

from cdp.jobs.connections import ModelChoice
from cdp.jobs.control import call_allowance
from cdp.llm.prices import cost
from criteria.models import Version
from items.models import Item
from scoring.runs import earlier_results
from scoring.setup import Setup

CHARACTERS_PER_TOKEN = 4
# The reply's schema travels with every prompt; each verdict is a short quote and a sentence.
SCHEMA_TOKENS = 300
VERDICT_TOKENS = 70


@dataclass(frozen=True)
class RunEstimate:
    choice: ModelChoice
    responses: int
    calls: int = 0
    cost: float | None = 0

    @property
    def reused(self) -> int:
        return self.responses - self.calls

    @property
    def call_cap(self) -> int:
        return call_allowance(self.calls)


def estimate_run(item: Item, version: Version, choice: ModelChoice, *, afresh: bool = False) -> RunEstimate:
    responses = item.responses.labelled()
    total = responses.count()
    if choice.connection is None:
        return RunEstimate(choice, total)
    setup = Setup.of(item, version, choice)
    if not afresh:
        responses = responses.exclude(text_key__in=earlier_results(item, setup).values("text_key"))
    length = Length("initial_answer") + Length("explanation") + Length(Cast("follow_ups", TextField()))
    calls, characters = responses.aggregate(calls=Count("pk"), characters=Sum(length, default=0)).values()
    if not calls:
        return RunEstimate(choice, total)
    sent = SCHEMA_TOKENS + (len(setup.prompt) + characters // calls) // CHARACTERS_PER_TOKEN
    each = cost(choice.connection.provider, choice.model, sent, VERDICT_TOKENS * len(version.criteria))
    return RunEstimate(choice, total, calls, None if each is None else each * calls)
