"""Means and differences of systems, with their uncertainty. docs/statistics.md has the formulas."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import stdtr, stdtrit

from metaeval.stats.ratings import DECIMALS, Codes, Floats, SystemRatings
from metaeval.stats.rule import NEW_RATERS, safety_factor, two_way_variance


@dataclass(frozen=True)
class Estimate:
    """A mean over items. With no degrees of freedom, nothing is known of its uncertainty."""

    value: float
    items: int
    variance: float
    degrees: float

    def interval(self) -> tuple[float, float] | None:
        """The 95% confidence interval. Items that never vary give no measure of its width."""
        if not self.degrees or not self.variance:
            return None
        margin = float(stdtrit(self.degrees, 0.975)) * self.variance**0.5
        return self.value - margin, self.value + margin

    def t(self) -> float | None:
        return self.value / self.variance**0.5 if self.variance else None

    def p_value(self) -> float | None:
        """Two-sided, against a true value of 0."""
        if not self.degrees:
            return None
        if self.value == 0:
            return 1.0
        if (t := self.t()) is None:
            # t would be infinite even for two items; the sign test is exact here.
            return 2.0 ** (1 - self.items)
        return float(2 * stdtr(self.degrees, -abs(t)))


@dataclass(frozen=True)
class Estimates:
    values: Floats  # one for each item
    over_items: Estimate  # the plain t-test's
    these_raters: Estimate
    new_raters: Estimate
    raters: float  # the effective number behind the system that has the fewest
    overlap: float  # the share of one system's weight that the same raters carry in the other

    def in_scope(self, scope: str) -> Estimate:
        return self.new_raters if scope == NEW_RATERS else self.these_raters


def effective_raters(workloads: Floats | Codes) -> float:
    """The number of equally busy raters that would carry as much information."""
    return float(workloads.sum() ** 2 / (workloads**2).sum())


def system_mean(system: SystemRatings) -> Estimates:
    values = system.item_means[system.counts > 0]
    weight = 1 / (len(values) * system.counts[system.item])
    influence = weight * (system.score - values.mean())
    shares = np.bincount(system.rater, weight)
    visit = _visits(system.item, system.rater)
    return _estimates(values, influence, system.rater, visit, (shares, shares))


def system_difference(a: SystemRatings, b: SystemRatings) -> Estimates | None:
    """a minus b over the items that have both; None if there is no such item."""
    shared = (a.counts > 0) & (b.counts > 0)
    if not shared.any():
        return None
    values = (a.item_means - b.item_means)[shared]
    sides = []
    for system, sign in ((a, 1), (b, -1)):
        rows = shared[system.item]
        item = system.item[rows]
        residual = system.score[rows] - system.item_means[shared].mean()
        sides.append((item, system.rater[rows], residual, sign / len(values) / system.counts[item]))
    item, rater, residual, weight = map(np.concatenate, zip(*sides, strict=True))
    visit = _visits(item, rater)
    influence = weight * (residual - _item_levels(item, visit, residual))
    in_a, in_b = (np.bincount(rater, np.maximum(sign * weight, 0)) for sign in (1, -1))
    kindness = np.bincount(rater, residual) / np.maximum(np.bincount(rater), 1)
    return _estimates(
        values, influence, rater, visit, (in_a, in_b), float((in_a - in_b) @ kindness)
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


def _visits(item: Codes, rater: Codes) -> Codes:
    """A code for each pair of an item and a rater."""
    keys = item.astype(np.int64) * (int(rater.max()) + 1) + rater
    order = keys.argsort(kind="stable")  # which merely merges, where each system's are in order
    keys = keys[order]
    codes = np.zeros(len(keys), np.intp)
    codes[order[1:]] = np.cumsum(keys[1:] != keys[:-1])
    return codes


def _over_items(values: Floats) -> Estimate:
    count = len(values)
    varies = np.ptp(values) > 10.0**-DECIMALS
    variance = float(values.var(ddof=1)) / count if varies else 0.0
    return Estimate(round(float(values.mean()), DECIMALS) + 0.0, count, variance, count - 1)


def _item_levels(item: Codes, visit: Codes, residual: Floats) -> Floats:
    """What an item's other raters predict of a rating. Its own rater would hide their own taste."""
    others = np.bincount(item)[item] - np.bincount(visit)[visit]
    sums = np.bincount(item, residual)[item] - np.bincount(visit, residual)[visit]
    level = sums / np.maximum(others, 1)
    spread = float(level @ level)
    return level * min(1.0, max(0.0, float(level @ residual) / spread)) if spread else level


def _estimates(
    values: Floats,
    influence: Floats,
    rater: Codes,
    visit: Codes,
    shares: tuple[Floats, Floats],
    imbalance: float = 0.0,
) -> Estimates:
    """`shares` are the raters' of each system; `imbalance` is what kinder raters gave the first."""
    over_items = _over_items(values)
    raters, overlap = min(map(effective_raters, shares)), float(np.minimum(*shares).sum())
    share = (shares[0] + shares[1]) / 2
    count = int(np.count_nonzero(share))
    if not over_items.degrees or count < 2:
        unknown = replace(over_items, degrees=0)
        return Estimates(values, over_items, over_items, unknown, raters, overlap)

    # A busy rater pulls the mean their way, which shrinks their own residuals by this factor.
    shrinkage = 1 - 2 * share + share @ share
    by_rater = float((np.bincount(rater, influence) ** 2 / shrinkage).sum())
    by_visit = float((np.bincount(visit, influence) ** 2).sum())
    degrees = max(1.0, effective_raters(share) - 1)

    def pooled(by_item: float, by_rater: float, by_visit: float) -> Estimate:
        if max(by_item, by_rater - by_visit) < 10.0 ** (-2 * DECIMALS):
            return over_items
        both = two_way_variance(by_item, over_items.degrees, by_rater, degrees, by_visit)
        return Estimate(over_items.value, over_items.items, *both)

    # Of these raters' tastes, only the part that uneven shares keep from averaging out is noise.
    uneven = round(1 - raters / count, DECIMALS)
    these = pooled(over_items.variance + imbalance**2, uneven * by_rater, uneven * by_visit)
    new = pooled(over_items.variance, safety_factor(degrees) * by_rater, by_visit)
    return Estimates(values, over_items, these, new, raters, overlap)
