"""Krippendorff's alpha."""

from typing import Literal

import numpy as np

from metaeval.stats.ratings import Codes, Floats, midranks

Level = Literal["ordinal", "interval"]

LEVELS: tuple[Level, ...] = ("ordinal", "interval")
RESAMPLES = 2000
MAX_BLOCKS = 500
MIN_BLOCKS = 10  # a bootstrap over fewer is far too narrow


def krippendorff_alpha(unit: Codes, score: Floats, level: Level) -> float | None:
    """None where it is undefined: no unit has two scores, or all such scores are equal."""
    sums = _sums(unit, score, level, np.zeros_like(unit))
    return None if sums is None else float(_alpha(*sums[0]))


def alpha_interval(
    item: Codes, unit: Codes, score: Floats, level: Level, seed: int
) -> tuple[float, float] | None:
    """A 95% percentile bootstrap over items. Many items are resampled in random blocks."""
    chance = np.random.default_rng(seed)
    block = chance.permutation(int(item.max()) + 1) % MAX_BLOCKS
    sums = _sums(unit, score, level, block[item])
    if sums is None or len(sums) < MIN_BLOCKS:
        return None
    drawn = chance.integers(len(sums), size=(RESAMPLES, len(sums)))
    count, total, squares, disagreement = (column[drawn].sum(axis=1) for column in sums.T)
    varies = squares - total**2 / count > 1e-9 * squares
    alphas = np.sort(_alpha(count[varies], total[varies], squares[varies], disagreement[varies]))
    tail = len(alphas) // 40
    return float(alphas[tail]), float(alphas[-tail - 1])


def _sums(unit: Codes, score: Floats, level: Level, block: Codes) -> Floats | None:
    """A row for each block that has pairable scores, with the arguments of `_alpha`."""
    sizes = np.bincount(unit)
    pairable = sizes[unit] > 1
    unit, score, block = unit[pairable], score[pairable], block[pairable]
    if not len(score) or not np.ptp(score):
        return None
    if level == "ordinal":
        # The ordinal distance of two values equals the interval distance of their midranks.
        score = midranks(score)
    score, size = score - score.mean(), sizes[unit]
    disagreement = (score - np.bincount(unit, score)[unit] / size) ** 2 * size / (size - 1)
    sums = np.column_stack([np.bincount(block, x) for x in (None, score, score**2, disagreement)])
    return sums[sums[:, 0] > 0]


def _alpha(count: Floats, total: Floats, squares: Floats, disagreement: Floats) -> Floats:
    return 1 - (disagreement / count) / ((squares - total**2 / count) / (count - 1))
