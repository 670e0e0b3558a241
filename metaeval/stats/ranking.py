"""Tests on ranks, as R's `wilcox.test` and `friedman.test` make them, and groups of systems."""

from collections.abc import Collection
from dataclasses import dataclass
from math import erfc
from string import ascii_lowercase

import numpy as np
from scipy.special import chdtrc

from metaeval.stats.ratings import DECIMALS, Floats, SystemRatings, midranks


@dataclass
class Friedman:
    chi_square: float
    degrees: int
    p: float
    items: int


def wilcoxon(differences: Floats) -> float | None:
    """The signed-rank test's p: zeros dropped, normal approximation, continuity correction."""
    if len(differences) < 2:
        return None
    rounded = differences.round(DECIMALS)
    nonzero = rounded[rounded != 0]
    if not len(nonzero):
        return 1.0
    ranks = midranks(np.abs(nonzero))
    excess = max(0.0, abs(float(np.sign(nonzero) @ ranks)) - 1)
    return erfc(excess / float(2 * ranks @ ranks) ** 0.5)


def friedman(systems: Collection[SystemRatings]) -> Friedman | None:
    """Over the items that have every system."""
    complete = np.all([system.counts > 0 for system in systems], axis=0)
    items, count = int(complete.sum()), len(systems)
    if items < 2 or count < 2:
        return None
    means = np.column_stack([system.item_means[complete] for system in systems]).round(DECIMALS)
    # Shifting each item above the one before lets one sort rank within all of them.
    shifted = midranks(means.ravel()) + means.size * np.arange(items).repeat(count)
    ranks = midranks(shifted).reshape(items, count)
    ranks -= ranks.mean(axis=1, keepdims=True)
    spread = float((ranks**2).sum())
    statistic = (count - 1) * float((ranks.sum(axis=0) ** 2).sum()) / spread if spread else 0.0
    return Friedman(statistic, count - 1, float(chdtrc(count - 1, statistic)), items)


def letter_groups(ranked: list[str], apart: set[frozenset[str]]) -> dict[str, list[str]]:
    """Letters for each system. Two systems share a letter unless they were told `apart`."""
    groups: list[list[str]] = []
    for at, system in enumerate(ranked):
        for other in [*ranked[at + 1 :], system]:
            if {system, other} in apart or any(system in g and other in g for g in groups):
                continue
            group = [system, other]
            for candidate in ranked:
                if not any({candidate, member} in apart for member in group):
                    group.append(candidate)
            groups.append(group)
    letters = [ascii_lowercase[at % 26] + str(at // 26 or "") for at in range(len(groups))]
    return {
        system: [letter for letter, group in zip(letters, groups, strict=True) if system in group]
        for system in ranked
    }
