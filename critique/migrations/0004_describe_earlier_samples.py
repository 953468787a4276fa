from typing import Any

from django.db import migrations
from django.db.models import Q


def describe_samples(apps: Any, schema_editor: Any) -> None:
    """Works out which cases each stored round was drawn from: its cards' weights add up to their number."""
    Case = apps.get_model("critique", "Case")
    Sample = apps.get_model("critique", "Sample")
    Card = apps.get_model("rating", "Card")

    for round_ in apps.get_model("rating", "Round").objects.filter(kind="hints").order_by("pk"):
        cards = list(round_.cards.all())
        if not cards:
            continue
        cases = Case.objects.filter(workspace=round_.workspace_id)
        drawn_topics = cases.filter(pk__in=round_.cards.values("target_id")).values("topic")
        excluded = cases.filter(excluded=True).exclude(topic__in=drawn_topics)
        excluded_topics = list(excluded.values_list("topic", flat=True).distinct())

        earlier = Card.objects.filter(round__kind="hints", round__lt=round_.pk)
        taken = earlier.filter(Q(round__is_open=True) | ~Q(final_label=""))
        waiting = cases.exclude(topic__in=excluded_topics).exclude(pk__in=taken.values("target_id"))
        ids = list(waiting.order_by("pk").values_list("pk", flat=True))

        total = sum(card.weight for card in cards)
        earlier_samples = Sample.objects.filter(round__workspace=round_.workspace_id)
        existing = [card.target_id for card in cards] + ids[: round(total)]
        last_case_id = max([*existing, *earlier_samples.values_list("last_case_id", flat=True)])
        Sample.objects.create(round=round_, last_case_id=last_case_id, excluded_topics=excluded_topics)

        # A balanced sample too small to reach every stratum was weighted to only those that it reached.
        known = sum(pk <= last_case_id for pk in ids)
        if round_.is_stratified and known > round(total) and _has_one_card_a_stratum(cases, cards):
            for card in cards:
                card.weight *= known / total
            Card.objects.bulk_update(cards, ["weight"], batch_size=500)


def _has_one_card_a_stratum(cases: Any, cards: list[Any]) -> bool:
    drawn = cases.filter(pk__in=[card.target_id for card in cards])
    return drawn.values("topic", "first_guess").distinct().count() == len(cards)


def hold_back_flagged(apps: Any, schema_editor: Any) -> None:
    flagged = apps.get_model("proctor", "Conversation").objects.exclude(flag="")
    cases = apps.get_model("critique", "Case").objects.filter(lineage__in=flagged.values("lineage"))
    cases.update(held_back=True)


class Migration(migrations.Migration):
    dependencies = [
        ("critique", "0003_store_samples_and_hold_back_cases"),
        ("proctor", "0003_flag_earlier_conversations"),
    ]

    operations = [
        migrations.RunPython(describe_samples, migrations.RunPython.noop),
        migrations.RunPython(hold_back_flagged, migrations.RunPython.noop),
    ]
