"""Agreement among people."""

from collections.abc import Hashable, Mapping, Sequence
from itertools import product

from cdp.stats.clusters import clustered, from_counts
from cdp.stats.metrics import Estimate, Floats


def fleiss_kappa(ratings: Sequence[Sequence[str]], clusters: Sequence[Hashable] | None = None) -> Estimate:
    """Fleiss (1971): agreement beyond chance, over the subjects that have two ratings or more."""
    categories = sorted({value for subject in ratings if len(subject) > 1 for value in subject})
    if len(categories) < 2:
        return _undefined(categories)

    subjects = zip(clusters or range(len(ratings)), ratings, strict=True)
    cases = ((cluster, _terms(subject, categories)) for cluster, subject in subjects if len(subject) > 1)
    return clustered(cases, fleiss, imagined=_every_pair(categories))


def fleiss_kappa_of_counts(counts: Mapping[tuple[str, ...], int]) -> Estimate:
    """The same, given how many subjects have each sorted tuple of two ratings or more."""
    categories = sorted({value for subject in counts for value in subject})
    if len(categories) < 2:
        return _undefined(categories)

    alike = {tuple(_terms(subject, categories)): count for subject, count in sorted(counts.items())}
    return from_counts(alike, fleiss, imagined=_every_pair(categories))


def _undefined(categories: list[str]) -> Estimate:
    reason = "everyone gave the same one label" if categories else "nothing has been labelled by two people"
    return Estimate(undefined_because=reason)


def _every_pair(categories: list[str]) -> list[list[float]]:
    return [_terms(pair, categories) for pair in product(categories, repeat=2)]


def _terms(subject: Sequence[str], categories: list[str]) -> list[float]:
    return fleiss_terms([subject.count(category) for category in categories])


def fleiss_terms(counts: Sequence[int]) -> list[float]:
    """One subject, the share of its pairs of raters who agree, and its count in each category."""
    pairs = sum(counts) * (sum(counts) - 1)
    agreeing_pairs = sum(count * (count - 1) for count in counts)
    return [1, agreeing_pairs / pairs, *counts]


def fleiss(subjects: Floats, agreeing: Floats, *counts: Floats) -> Floats:
    """Fleiss' kappa from the totals of `fleiss_terms`."""
    observed = agreeing / subjects
    chance = sum(count**2 for count in counts) / sum(counts) ** 2
    return (observed - chance) / (1 - chance)
