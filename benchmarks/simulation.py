"""Simulated rating studies on a scale from 1 to 5. They share no formula with the planner."""

import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.special import ndtr

sys.path.insert(0, str(Path(__file__).parent.parent))

from metaeval.stats.inference import effective_raters
from metaeval.stats.pairs import Pair, compare_systems
from metaeval.stats.ratings import Ratings

ITEM_SD, RATER_SD, ITEM_SYSTEM_SD, RESIDUAL_SD = 0.3, 0.35, 0.5, 0.7
CUTS = np.arange(1.5, 5)


@dataclass(frozen=True)
class Design:
    raters: int
    taste: float  # the SD of rater x system
    items: int = 80
    systems: int = 7
    raters_per_item: int = 5
    skew: float = 0  # rater r is picked in proportion to 1 / r ** skew
    missing: float = 0  # the share of cells that are lost, and then of ratings
    split: bool = False  # each output gets raters of its own, not each item
    lean: float = 1  # with `split`, half the raters pick every other system this much more often


class Study:
    def __init__(self, chance: np.random.Generator, design: Design) -> None:
        self.chance, self.design = chance, design
        panels = self._panels()
        item, system, _ = np.indices(panels.shape).reshape(3, -1)
        kept = chance.random((design.items, design.systems))[item, system] >= design.missing
        kept &= chance.random(len(item)) >= design.missing
        self.item, self.system, self.rater = item[kept], system[kept], panels.ravel()[kept]
        self.liking = chance.normal(3, RATER_SD, (design.raters, 1)) + chance.normal(
            0, design.taste, (design.raters, design.systems)
        )

    def _panels(self) -> np.ndarray:
        """The raters of each item and system."""
        d = self.design
        seats = min(d.raters_per_item, d.raters)
        if not d.skew and not d.split:  # the least busy rater comes next, as in a study run here
            load, panels = np.zeros(d.raters), []
            for _ in range(d.items):
                panels.append(np.argsort(load + self.chance.random(d.raters))[:seats])
                load[panels[-1]] += 1
            return np.array(panels)[:, None].repeat(d.systems, axis=1)
        system, rater = np.indices((d.systems if d.split else 1, d.raters))
        keenness = (rater + 1.0) ** -d.skew * d.lean ** ((system + rater) % 2)
        arrival = self.chance.exponential(size=(d.items, *keenness.shape)) / keenness
        return np.broadcast_to(np.argsort(arrival)[..., :seats], (d.items, d.systems, seats))

    def level(self, weights: np.ndarray) -> None:
        """Shift each system until the raters' expected scores, so weighted, average exactly 3."""
        sd = (ITEM_SD**2 + ITEM_SYSTEM_SD**2 + RESIDUAL_SD**2) ** 0.5
        for _ in range(20):
            expected = 1 + ndtr((self.liking[..., None] - CUTS) / sd).sum(axis=-1)
            self.liking -= np.average(expected, axis=0, weights=weights) - 3

    def ratings(self, gap: float = 0) -> Ratings:
        """The first system is better than the others by `gap`, before rounding."""
        d, item, system = self.design, self.item, self.system
        opinion = (
            self.liking[self.rater, system]
            + gap * (system == 0)
            + self.chance.normal(0, ITEM_SD, d.items)[item]
            + self.chance.normal(0, ITEM_SYSTEM_SD, (d.items, d.systems))[item, system]
            + self.chance.normal(0, RESIDUAL_SD, len(item))
        )
        output = item * d.systems + system
        return Ratings(item, system, self.rater, output, np.clip(opinion.round(), 1, 5))


def tested_pairs(ratings: Ratings) -> list[Pair]:
    names = [f"{number:02}" for number in range(ratings.system.max() + 1)]
    return compare_systems(ratings.by_name(names), effective_raters(np.bincount(ratings.rater)))
