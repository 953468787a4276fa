"""Where an item stands, and the one thing to do next."""

from dataclasses import dataclass
from typing import NamedTuple

from django.template.defaultfilters import pluralize
from django.urls import reverse

from criteria.versions import current_version
from datasets.balance import Balance, balance_of
from items.models import Item
from scoring.models import Readiness, Run


class Step(NamedTuple):
    key: str
    name: str
    url: str
    state: str
    done: bool


class Action(NamedTuple):
    text: str
    url: str


@dataclass(frozen=True)
class Standing:
    steps: list[Step]
    next_action: Action | None


def standing_of(item: Item, balance: Balance | None = None) -> Standing:
    version, balance = current_version(item), balance or balance_of(item)
    run = item.runs.select_related("job").first()
    urls = {name: reverse(name, args=[item.pk]) for name in ("item", "criteria", "responses", "runs")}
    is_ready = bool(run and run.item_revision == item.revision and run.readiness == Readiness.READY)
    count = len(version.criteria) if version else 0
    steps = [
        Step("item", "Item", urls["item"], item.standard_code or "Written", True),
        Step(
            "criteria",
            "Criteria",
            urls["criteria"],
            f"{count} criteri{pluralize(count, 'on,a')}, version {version.number}" if version else "None yet",
            bool(version),
        ),
        Step(
            "responses",
            "Responses",
            urls["responses"],
            f"{balance.labelled:,} labelled" if balance.labelled else "None yet",
            not balance.missing,
        ),
        Step(
            "results",
            "Results",
            run.get_absolute_url() if run else urls["runs"],
            _run_state(item, run),
            is_ready,
        ),
    ]
    if version is None:
        return Standing(steps, Action("Write the criteria", urls["criteria"]))
    return Standing(steps, _next_action(item, balance, run, urls))


def _run_state(item: Item, run: Run | None) -> str:
    if run is None:
        return "Not tested"
    if run.job.state != run.job.State.DONE:
        return run.job.get_state_display()
    return run.get_readiness_display() if run.item_revision == item.revision else "Out of date"


def _next_action(item: Item, balance: Balance, run: Run | None, urls: dict[str, str]) -> Action | None:
    if balance.unlabelled and (balance.missing or run is None):
        return Action(f"Review {balance.unlabelled:,}", reverse("review", args=[item.pk]))
    if not balance.can_be_tested:
        return Action("Add responses", urls["responses"])
    if run is None or run.item_revision != item.revision:
        return Action("Test again" if run else "Test the criteria", urls["runs"])
    if run.job.state != run.job.State.DONE:
        return Action("Open the run", run.get_absolute_url())
    if run.readiness == Readiness.UNCERTAIN and balance.missing:
        return Action("Add more responses", urls["responses"])
    if run.readiness != Readiness.READY:
        return Action("Improve the criteria", f"{run.get_absolute_url()}#workbench")
    return None


# The pages within a step: URL name and title.
TABS = {
    "responses": [
        ("responses", "All"),
        ("import_sheet", "Import"),
        ("generate", "Generate"),
        ("review", "Review"),
        ("duplicates", "Near-duplicates"),
        ("set_health", "Health"),
        ("second_labels", "Second labels"),
    ],
}
