"""One criterion's ratings as parallel arrays."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

Codes = NDArray[np.integer]
Floats = NDArray[np.floating]


@dataclass(frozen=True)
class SystemRatings:
    """The ratings of one system. Items and raters are codes from 0, shared by all systems."""

    item: Codes
    rater: Codes
    score: Floats
    item_count: int

    @cached_property
    def counts(self) -> Codes:
        return np.bincount(self.item, minlength=self.item_count)

    @cached_property
    def item_means(self) -> Floats:
        """0 where `counts` is 0: read it only through a mask of rated items."""
        return np.bincount(self.item, self.score, self.item_count) / np.maximum(self.counts, 1)


@dataclass(frozen=True)
class Ratings:
    """`output` is equal where systems shared one text, and so one answer from each rater."""

    item: Codes
    system: Codes
    rater: Codes
    output: Codes
    score: Floats

    def of_system(self, system: int) -> SystemRatings:
        rows = np.flatnonzero(self.system == system)
        item_count = int(self.item.max()) + 1
        return SystemRatings(self.item[rows], self.rater[rows], self.score[rows], item_count)

    @cached_property
    def answers(self) -> NDArray[np.bool_]:
        """Marks each answer once, where it stands once for every system that shared the text."""
        speaker = np.zeros(int(self.output.max()) + 1, dtype=self.system.dtype)
        speaker[self.output] = self.system
        return self.system == speaker[self.output]
