"""Means and differences of systems, with their uncertainty. docs/statistics.md has the formulas."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import stdtr, stdtrit

from metaeval.stats.ratings import Codes, Floats, SystemRatings

# Means of small integers carry float noise that would hide exact ties.
DECIMALS = 10


@dataclass(frozen=True)
class Estimate:
    """A mean over items. With no degrees of freedom, nothing is known of its uncertainty."""

    value: float
    items: int
    variance: float
    degrees: float

    def interval(self) -> tuple[float, float] | None:
        """The 95% confidence interval."""
        if not self.degrees:
            return None
        margin = float(stdtrit(self.degrees, 0.975)) * self.variance**0.5
        return self.value - margin, self.value + margin

    def p_value(self) -> float | None:
        """Two-sided, against a true value of 0."""
        if not self.degrees:
            return None
        if self.value == 0:
            return 1.0
        if self.variance == 0:
            # t would be infinite even for two items; the sign test is exact here.
            return 2.0 ** (1 - self.items)
        return float(2 * stdtr(self.degrees, -abs(self.value) / self.variance**0.5))


@dataclass(frozen=True)
class Estimates:
    these_raters: Estimate  # only the items are a sample
    new_raters: Estimate  # items and raters both are
    raters: float  # the effective number behind them


def effective_raters(rater: Codes) -> float:
    """The number of equally busy raters that would carry as much information."""
    workloads = np.bincount(rater).astype(float)
    return float(workloads.sum() ** 2 / (workloads**2).sum())


def system_mean(system: SystemRatings) -> Estimates:
    over_items = _over_items(system.item_means[system.counts > 0])
    influence = (system.score - over_items.value) / (over_items.items * system.counts[system.item])
    return _over_raters(over_items, system.item, system.rater, influence)


def system_difference(a: SystemRatings, b: SystemRatings) -> Estimates | None:
    """a minus b over the items that have both; None if there is no such item."""
    shared = (a.counts > 0) & (b.counts > 0)
    if not shared.any():
        return None
    over_items = _over_items((a.item_means - b.item_means)[shared])
    item_means = (a.item_means + b.item_means) / 2
    items, raters, influences = [], [], []
    for system, sign in ((a, 1), (b, -1)):
        rows = shared[system.item]
        item = system.item[rows]
        # A system's mean lies half the difference from the grand mean of the two.
        residual = system.score[rows] - item_means[item] - sign * over_items.value / 2
        items.append(item)
        raters.append(system.rater[rows])
        influences.append(sign * residual / (over_items.items * system.counts[item]))
    return _over_raters(
        over_items, np.concatenate(items), np.concatenate(raters), np.concatenate(influences)
    )


def holm(p_values: list[float | None]) -> list[float | None]:
    """Holm's step-down adjustment. A test that could not be made is not part of the family."""
    ranked = sorted((p, index) for index, p in enumerate(p_values) if p is not None)
    adjusted: list[float | None] = [None] * len(p_values)
    highest = 0.0
    for rank, (p, index) in enumerate(ranked):
        highest = max(highest, min(1.0, (len(ranked) - rank) * p))
        adjusted[index] = highest
    return adjusted


def _over_items(values: Floats) -> Estimate:
    count = len(values)
    varies = np.ptp(values) > 10.0**-DECIMALS
    variance = float(values.var(ddof=1)) / count if varies else 0.0
    return Estimate(round(float(values.mean()), DECIMALS) + 0.0, count, variance, count - 1)


def _over_raters(over_items: Estimate, item: Codes, rater: Codes, influence: Floats) -> Estimates:
    """Add the raters' share of the variance: two-way cluster-robust, never below zero."""
    raters = effective_raters(rater)
    if not over_items.degrees or raters <= 1:
        return Estimates(over_items, replace(over_items, degrees=0), raters)
    _, cell = np.unique(rater.astype(np.int64) * (int(item.max()) + 1) + item, return_inverse=True)
    by_rater = raters / (raters - 1) * float((np.bincount(rater, influence) ** 2).sum())
    by_cell = float((np.bincount(cell, influence) ** 2).sum())
    variance = over_items.variance + max(0.0, by_rater - by_cell)
    if variance < 10.0 ** (-2 * DECIMALS):
        return Estimates(over_items, over_items, raters)
    noise = over_items.variance**2 / over_items.degrees + by_rater**2 / (raters - 1)
    degrees = min(over_items.degrees, variance**2 / noise)
    return Estimates(over_items, replace(over_items, variance=variance, degrees=degrees), raters)
