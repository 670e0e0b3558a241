"""How often each system got each score."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from metaeval.stats.ratings import SystemRatings

MAX_POINTS = 11
BINS = 10


@dataclass
class Distribution:
    scores: list[str]  # each point of the scale, or each bin of a finer one
    counts: dict[str, list[int]]  # by system


def distribution(systems: dict[str, SystemRatings], lowest: float, highest: float) -> Distribution:
    points = np.unique(np.concatenate([system.score for system in systems.values()]))
    if highest - lowest < MAX_POINTS and not (points % 1).any():
        points = np.arange(np.ceil(lowest), np.floor(highest) + 1) + 0.0
    if len(points) <= MAX_POINTS:
        starts, labels = points, [f"{point:g}" for point in points]
    else:
        edges = np.linspace(lowest, highest, BINS + 1).round(10)
        starts, labels = edges[:-1], [f"{low:.4g} to {high:.4g}" for low, high in pairwise(edges)]
    counts = {
        name: np.bincount(starts[1:].searchsorted(system.score, "right"), minlength=len(starts))
        for name, system in systems.items()
    }
    return Distribution(labels, {name: row.tolist() for name, row in counts.items()})
