"""Krippendorff's alpha for labels that are sets. Plain Python, as the web process runs it."""

from collections import Counter, defaultdict
from collections.abc import Hashable
from itertools import combinations

Labels = frozenset[Hashable]


def masi_similarity(a: Labels, b: Labels) -> float:
    """Passonneau (2006): Jaccard's, times 2/3 for a subset and 1/3 for any other overlap."""
    if a == b:
        return 1
    return len(a & b) / len(a | b) * (2 / 3 if a < b or b < a else 1 / 3)


def set_alpha(units: Counter[tuple[Labels, ...]]) -> float | None:
    """`units` counts the units that got each tuple of two or more answers.

    With one label a set, this is the nominal alpha. None where all answers are the same.
    """
    totals: Counter[Labels] = Counter()
    observed = 0.0
    for answers, count in units.items():
        for labels in answers:
            totals[labels] += count
        apart = sum(1 - masi_similarity(a, b) for a, b in combinations(answers, 2))
        observed += count * 2 * apart / (len(answers) - 1)
    totals = +totals
    if len(totals) < 2:
        return None
    # Only sets that share a label are similar, which spares comparing every two.
    holding = defaultdict(set)
    for labels in totals:
        for label in labels:
            holding[label].add(labels)
    similar = sum(
        totals[a] * totals[b] * masi_similarity(a, b)
        for a in totals
        for b in {a}.union(*(holding[label] for label in a))
    )
    n = totals.total()
    return 1 - (n - 1) * observed / (n * n - similar)
