"""Each output's mean scores, and what a report draws from them: correlations and examples."""

from collections.abc import Callable
from itertools import combinations, product
from typing import Any

import numpy as np

from metaeval.errors import InputError
from metaeval.formats.metrics import Metrics
from metaeval.formats.names import composed
from metaeval.reports.dataset import Dataset
from metaeval.reports.inputs import Texts
from metaeval.stats.correlation import correlate
from metaeval.stats.ratings import Codes, Floats, Ratings

EXAMPLES = 3
CANDIDATES = 200  # items to draw examples from, as a table may give texts for only some


class OutputScores:
    """Arrays have a place for each output that has ratings that count, with NaN where unknown."""

    def __init__(self, data: Dataset, criteria: dict[str, Ratings]) -> None:
        self.data, width = data, len(data.systems)
        counted = data.ratings.where(data.rows())
        cells, first = np.unique(counted.item * width + counted.system, return_index=True)
        self.item, self.system = np.divmod(cells, width)
        self.distinct = np.unique(counted.output[first], return_index=True)[1]
        self.means = {
            name: _means(cells.searchsorted(r.item * width + r.system), r.score, len(cells))
            for name, r in criteria.items()
        }

    def correlations(self, metrics: Metrics) -> dict[str, list[dict[str, Any]]]:
        rated = [(name, means, self._by_system(means)) for name, means in self.means.items()]
        measured = [(name, *self._metric(values)) for name, values in metrics.items()]
        if measured and all(np.isnan(by_system).all() for _, _, by_system in measured):
            raise InputError("The metrics name no item and system that has ratings.")

        def row(a: tuple[str, Floats, Floats], b: tuple[str, Floats, Floats]) -> dict[str, Any]:
            outputs = correlate(a[1][self.distinct], b[1][self.distinct])
            return {"a": a[0], "b": b[0], "outputs": outputs, "systems": correlate(a[2], b[2])}

        return {
            "criteria": [row(a, b) for a, b in combinations(rated, 2)],
            "metrics": [row(a, b) for a, b in product(rated, measured)],
        }

    def examples(self, texts_of: Callable[[list[str]], Texts], seed: int) -> list[dict[str, Any]]:
        """Drawn at random, as chosen ones flatter."""
        drawn = np.random.default_rng(seed).permutation(np.unique(self.item))[:CANDIDATES]
        texts = texts_of([self.data.items[code] for code in drawn])
        examples = []
        for code in [code for code in drawn if self.data.items[code] in texts][:EXAMPLES]:
            item = self.data.items[code]
            for cell in np.flatnonzero(self.item == code):
                system = self.data.systems[self.system[cell]]
                means = {name: float(values[cell]) for name, values in self.means.items()}
                if text := texts[item].get(system):
                    examples.append({"item": item, "system": system, "text": text, "means": means})
        return examples

    def _by_system(self, values: Floats) -> Floats:
        known = ~np.isnan(values)
        return _means(self.system[known], values[known], len(self.data.systems))

    def _metric(self, values: dict[tuple[str, str], float]) -> tuple[Floats, Floats]:
        """By output, and by system: as given for the whole system, or else its outputs' mean."""
        items, systems = (list(map(composed, n)) for n in (self.data.items, self.data.systems))
        cells = zip(self.item.tolist(), self.system.tolist(), strict=True)
        by_output = np.array([values.get((items[i], systems[s]), np.nan) for i, s in cells])
        means = zip(systems, self._by_system(by_output), strict=True)
        return by_output, np.array([values.get(("", name), mean) for name, mean in means])


def _means(group: Codes, values: Floats, size: int) -> Floats:
    with np.errstate(invalid="ignore"):
        return np.bincount(group, values, size) / np.bincount(group, minlength=size)
