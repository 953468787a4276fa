"""Agreement among people."""

from collections.abc import Hashable, Sequence
from itertools import product

from cdp.stats.clusters import clustered
from cdp.stats.metrics import Estimate, Floats


def fleiss_kappa(ratings: Sequence[Sequence[str]], clusters: Sequence[Hashable] | None = None) -> Estimate:
    """Fleiss (1971): agreement beyond chance, over the subjects that have two ratings or more."""
    categories = sorted({value for subject in ratings if len(subject) > 1 for value in subject})
    if len(categories) < 2:
        reason = (
            "everyone gave the same one label" if categories else "nothing has been labelled by two people"
        )
        return Estimate(undefined_because=reason)

    subjects = zip(clusters or range(len(ratings)), ratings, strict=True)
    cases = ((cluster, _terms(subject, categories)) for cluster, subject in subjects if len(subject) > 1)
    every_pair_of_labels = [_terms(pair, categories) for pair in product(categories, repeat=2)]
    return clustered(cases, _kappa, imagined=every_pair_of_labels)


def _terms(subject: Sequence[str], categories: list[str]) -> list[float]:
    """One subject, the share of its pairs of raters who agree, and its count in each category."""
    counts = [subject.count(category) for category in categories]
    pairs = len(subject) * (len(subject) - 1)
    agreeing_pairs = sum(count * (count - 1) for count in counts)
    return [1, agreeing_pairs / pairs, *counts]


def _kappa(subjects: Floats, agreeing: Floats, *counts: Floats) -> Floats:
    observed = agreeing / subjects
    chance = sum(count**2 for count in counts) / sum(counts) ** 2
    return (observed - chance) / (1 - chance)
