"""The power of the default test for a design. Pages call it, so it loads no NumPy or SciPy."""

from dataclasses import dataclass
from math import ceil
from statistics import NormalDist, fmean

from metaeval.stats.rule import (
    NEW_RATERS,
    SIGNIFICANCE,
    safety_factor,
    scope_with,
    two_way_variance,
)

NORMAL = NormalDist()
# Nine equally likely values of a standard normal variable, to average over.
NODES = [NORMAL.inv_cdf((at + 0.5) / 9) for at in range(9)]


@dataclass(frozen=True)
class Noise:
    """SDs in points of the scale. Those of items and of raters cancel out of a difference."""

    item_system: float
    rater_system: float
    residual: float


@dataclass(frozen=True)
class Design:
    """A rater scores all systems' outputs of an item."""

    items: int
    raters_per_item: int
    items_per_rater: int

    @property
    def answers(self) -> int:
        return self.items * self.raters_per_item

    @property
    def raters(self) -> int:
        return max(self.raters_per_item, ceil(self.answers / self.items_per_rater))


def power(design: Design, noise: Noise, gap: float, tests: int) -> float:
    """The chance to find one gap of this size, at the first and strictest of Holm's steps."""
    if design.items < 2:
        return 0.0
    items, answers, raters = design.items, design.answers, design.raters
    fit, taste, error = (
        2 * sd**2 for sd in (noise.item_system, noise.rater_system, noise.residual)
    )
    sampled = fit / items + error / answers
    by_item = sampled + taste / answers * (1 - design.raters_per_item / raters)
    bound = NORMAL.inv_cdf(1 - SIGNIFICANCE / 2 / tests)

    def found(variance: float, degrees: float, true_variance: float) -> float:
        critical = t_quantile(bound, degrees)
        wobble = critical**2 * by_item**2 / (2 * (items - 1) * variance)
        return NORMAL.cdf((gap - critical * variance**0.5) / (true_variance + wobble) ** 0.5)

    if scope_with(raters) != NEW_RATERS:
        return found(by_item, items - 1, sampled)
    by_visit = (fit + taste + error) / answers
    by_rater = by_visit + taste * (1 / raters - 1 / answers)
    by_rater *= safety_factor(raters - 1)
    # The raters' variance is estimated, as a chi-square (Wilson and Hilferty's approximation).
    spread = 2 / (9 * (raters - 1))
    estimates = (by_rater * (1 - spread + node * spread**0.5) ** 3 for node in NODES)
    return fmean(
        found(
            *two_way_variance(by_item, items - 1, estimate, raters - 1, by_visit),
            sampled + taste / raters,
        )
        for estimate in estimates
    )


def t_quantile(z: float, degrees: float) -> float:
    """Student's quantile that matches the normal one, z, by the Cornish-Fisher expansion."""
    terms = (
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
        (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / 92160,
    )
    return z + sum(term / degrees**order for order, term in enumerate(terms, 1))
