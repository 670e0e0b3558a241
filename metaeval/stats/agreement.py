"""Krippendorff's alpha."""

from typing import Literal

import numpy as np

from metaeval.stats.ratings import Codes, Floats


def krippendorff_alpha(
    unit: Codes, score: Floats, level: Literal["ordinal", "interval"]
) -> float | None:
    """None where it is undefined: no unit has two scores, or all such scores are equal."""
    sizes = np.bincount(unit)
    pairable = sizes[unit] > 1
    unit, score = unit[pairable], score[pairable]
    values, value_index, frequencies = np.unique(score, return_inverse=True, return_counts=True)
    if len(values) < 2:
        return None
    if level == "ordinal":
        # The ordinal distance of two values equals the interval distance of their midranks.
        score = (np.cumsum(frequencies) - frequencies / 2)[value_index]
    unit_means = np.bincount(unit, score, len(sizes)) / np.maximum(sizes, 1)
    within = np.bincount(unit, (score - unit_means[unit]) ** 2, len(sizes))
    observed = (within * sizes / np.maximum(sizes - 1, 1)).sum() / len(score)
    return float(1 - observed / score.var(ddof=1))
