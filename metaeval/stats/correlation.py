"""How two measures of the same things go together."""

from dataclasses import dataclass

import numpy as np

from metaeval.stats.ratings import DECIMALS, Floats, midranks


@dataclass
class Correlation:
    count: int
    pearson: float | None = None
    spearman: float | None = None


def correlate(x: Floats, y: Floats) -> Correlation:
    """Over the places where neither is NaN. It takes three, and values that vary."""
    both = ~(np.isnan(x) | np.isnan(y))
    x, y = x[both].round(DECIMALS), y[both].round(DECIMALS)
    if len(x) < 3 or not np.ptp(x) or not np.ptp(y):
        return Correlation(len(x))
    pearson, spearman = np.corrcoef(x, y), np.corrcoef(midranks(x), midranks(y))
    return Correlation(len(x), float(pearson[0, 1]), float(spearman[0, 1]))
