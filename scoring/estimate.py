from django.db.models import Avg, QuerySet, TextField
from django.db.models.functions import Cast, Length

from cdp.connections.estimates import Calls, CostEstimate
from scoring.engines.scorers import Setup
from scoring.reuse import runs_to_reuse, verdicts_in

# A short quote and a sentence.
VERDICT_TOKENS = 70
LENGTH_SAMPLE = 200


def estimate_run(setup: Setup, texts: QuerySet, *, afresh: bool = False, times: int = 1) -> CostEstimate:
    """`texts` are the responses, or the results, that would be scored."""
    if setup.engine.is_local:
        return CostEstimate([])
    count = texts.count()
    reused = 0
    if not afresh:
        bought = verdicts_in(runs_to_reuse(setup.version.item.workspace_id, setup.key))
        new = texts.exclude(text_key__in=bought.values("text_key"))
        reused = count - new.count()
        count = new.order_by().values("text_key").distinct().count()
    length = Length("initial_answer") + Length("explanation") + Length(Cast("follow_ups", TextField()))
    typical = texts.order_by()[:LENGTH_SAMPLE].aggregate(typical=Avg(length, default=0))["typical"]
    sent, reply_tokens = len(setup.prompt) + int(typical), VERDICT_TOKENS * len(setup.rubric.criteria)
    shares = zip(setup.members, setup.calls_for(count * times), strict=True)
    return CostEstimate([Calls(member, calls, sent, reply_tokens) for member, calls in shares], reused)
