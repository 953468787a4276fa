from django.db.models import Avg, Count, QuerySet, TextField
from django.db.models.functions import Cast, Length

from cdp.jobs.estimates import Calls, Estimate
from datasets.models import Response
from items.models import Item
from scoring.runs import earlier_results
from scoring.setup import Setup

# A short quote and a sentence.
VERDICT_TOKENS = 70


def estimate_run(
    item: Item, setup: Setup, responses: QuerySet[Response], *, afresh: bool = False
) -> Estimate:
    if setup.choice.connection is None:
        return Estimate([])
    total = responses.count()
    if not afresh:
        responses = responses.exclude(text_key__in=earlier_results(item, setup).values("text_key"))
    length = Length("initial_answer") + Length("explanation") + Length(Cast("follow_ups", TextField()))
    count, typical = responses.aggregate(count=Count("pk"), typical=Avg(length, default=0)).values()
    reply_tokens = VERDICT_TOKENS * len(setup.rubric.criteria)
    return Estimate(
        [Calls(setup.choice, count, len(setup.prompt) + int(typical), reply_tokens)], total - count
    )
