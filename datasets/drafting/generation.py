"""Starting a job that drafts responses for a person to review."""

import secrets
from collections.abc import Mapping

from django.db import transaction
from django.db.models import Count, Q
from django.utils.text import get_text_list

from cdp.accounts.access import require_role
from cdp.accounts.models import User
from cdp.connections.choices import ModelChoice, require_language
from cdp.jobs.control import create_job, refuse_while_unfinished
from cdp.jobs.models import Job
from cdp.refusal import Refusal
from criteria.versions import current_version
from datasets.balance import Balance
from datasets.content import LABELS
from datasets.drafting import local
from datasets.drafting.briefs import plan_briefs
from datasets.models import BY_PEOPLE
from items.editing import lock
from items.models import Item

MOST_PER_LABEL = 200
MOST_EXAMPLES = 200


def counts_to_fill(item: Item, balance: Balance) -> dict[str, int]:
    """How many of each label to draft. Those that already await review count toward the 50."""
    waiting = dict(item.responses.unreviewed().values_list("intended_label").annotate(Count("pk")))
    return {count.label: max(0, count.missing - waiting.get(count.label, 0)) for count in balance.labels}


def latest_generation(item: Item) -> Job | None:
    """The drafting job to show: the unfinished one, since it holds up the next, or else the newest."""
    jobs = item.jobs.filter(kind="generation").defer("spec")
    is_unfinished = Q(state__in=[*Job.ACTIVE, Job.State.PAUSED])
    return jobs.alias(is_unfinished=is_unfinished).order_by("is_unfinished", "pk").last()


@transaction.atomic
def start_generation(
    item: Item, choice: ModelChoice, counts: Mapping[str, int], *, lacks: int, show_criteria: bool, by: User
) -> Job:
    """Starts drafting this many of each label, unless the item's earlier drafting is unfinished."""
    require_role(by, item.workspace_id)
    if not choice.is_language_model:
        raise Refusal("Drafting needs a language model, and none is on offer just now.", "no_model")
    require_language(lock(item).language, [choice])
    refuse_while_unfinished(item.jobs.filter(kind="generation"), "Drafting")

    version = current_version(item)
    examples = {label: _example_ids(item, label) for label in LABELS}
    if choice.is_local_model:
        criteria = version.criteria if version and show_criteria else []
        _require_examples([label for label in LABELS if counts[label] and not examples[label]], criteria)

    sharing = local.SHARING_EXAMPLES if choice.is_local_model else 1
    briefs = plan_briefs(counts, examples, lacks=lacks, sharing_examples=sharing, seed=secrets.randbits(31))
    return create_job(
        "generation",
        item,
        range(len(briefs)),
        choices=[choice],
        spec={"briefs": briefs, "show_criteria": show_criteria, "version": version and version.pk},
        by=by,
    )


def _require_examples(bare_labels: list[str], criteria: list[str]) -> None:
    if needed := [label for label in bare_labels if local.goes_by_examples(label, criteria)]:
        labels = get_text_list([*needed], "and")
        raise Refusal(
            f"The local model needs examples to go by. Write some {labels} responses first.", "no_examples"
        )


def _example_ids(item: Item, label: str) -> list[int]:
    """The examples to draft from. People's come first: a model that copies models drifts from students."""
    ids = item.responses.labelled().filter(label=label).order_by("-pk").values_list("pk", flat=True)
    return list(ids.filter(origin__in=BY_PEOPLE)[:MOST_EXAMPLES] or ids[:MOST_EXAMPLES])
