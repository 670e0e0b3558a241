"""One criterion's ratings as parallel arrays."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

Codes = NDArray[np.integer]
Floats = NDArray[Any]  # of floats, but NumPy's stubs take a weighted `bincount` for integers

# Means of small integers carry float noise that would hide exact ties.
DECIMALS = 10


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

    def by_name(self, system_names: list[str]) -> dict[str, SystemRatings]:
        """The systems that have ratings, sorted. `system_names` gives the name of each code."""
        rated = np.flatnonzero(np.bincount(self.system)).tolist()
        rated.sort(key=system_names.__getitem__)
        return {system_names[code]: self.of_system(code) for code in rated}

    def where(self, rows: NDArray[np.bool_]) -> "Ratings":
        columns = (self.item, self.system, self.rater, self.output)
        item, system, rater, output = (column[rows] for column in columns)
        return Ratings(item, system, rater, output, self.score[rows])

    @cached_property
    def answers(self) -> "Ratings":
        """Each answer once, where it stands once for every system that shared the text."""
        speaker = np.zeros(int(self.output.max()) + 1, dtype=self.system.dtype)
        speaker[self.output] = self.system
        return self.where(self.system == speaker[self.output])

    def raters_by_output(self) -> Codes:
        """How many different raters scored each output."""
        width = int(self.rater.max()) + 1
        visits = np.sort(self.output.astype(np.int64) * width + self.rater)
        return np.bincount(visits[np.diff(visits, prepend=-1) > 0] // width)


def midranks(values: Floats | Codes) -> Floats:
    """Ranks from 1, with their mean for ties. Importing SciPy's takes longer than most reports."""
    _, index, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (np.cumsum(counts) - (counts - 1) / 2)[index]
