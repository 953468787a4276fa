"""How far a bank's imported raters agree with each other."""

from cdp.accounts.models import Workspace
from datasets.columns.agreement import RaterAgreement, agreement_among, rater_agreement
from datasets.models import Response, ResponseQuerySet
from items.models import Item


def bank_agreement(workspace: Workspace) -> RaterAgreement | None:
    return rater_agreement(_in_use(workspace))


def rated_items(workspace: Workspace) -> list[Item]:
    rated = _in_use(workspace).exclude(rater_labels={})
    return list(workspace.items.filter(pk__in=rated.values("item")).order_by("pk"))


def item_agreements(items: list[Item]) -> list[tuple[Item, RaterAgreement | None]]:
    labels: dict[int, list[dict[str, str]]] = {item.pk: [] for item in items}
    for item_id, given in Response.objects.kept().filter(item__in=labels).values_list("item", "rater_labels"):
        labels[item_id].append(given)
    return [(item, agreement_among(labels[item.pk])) for item in items]


def _in_use(workspace: Workspace) -> ResponseQuerySet:
    return Response.objects.kept().filter(item__workspace=workspace, item__archived_at=None)
