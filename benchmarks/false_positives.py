"""How often the tests find a difference among seven equal systems, in simulated studies."""

import argparse
import sys
from pathlib import Path

import numpy as np
from tabulate import tabulate

sys.path.insert(0, str(Path(__file__).parent.parent))

from metaeval.stats.inference import holm
from metaeval.stats.ratings import Ratings
from metaeval.stats.verdict import judge

ITEMS, SYSTEMS, RATERS_PER_ITEM = 80, 7, 5


def simulate(chance: np.random.Generator, raters: int, taste: float) -> Ratings:
    panels = np.argsort(chance.random((ITEMS, raters)))[:, :RATERS_PER_ITEM]
    item, seat, system = np.indices((ITEMS, RATERS_PER_ITEM, SYSTEMS)).reshape(3, -1)
    rater = panels[item, seat]
    opinion = (
        chance.normal(3, 0.3, ITEMS)[item]
        + chance.normal(0, 0.35, raters)[rater]
        + chance.normal(0, 0.5, (ITEMS, SYSTEMS))[item, system]
        + chance.normal(0, taste, (raters, SYSTEMS))[rater, system]
        + chance.normal(0, 0.7, len(item))
    )
    return Ratings(item, system, rater, item * SYSTEMS + system, np.clip(opinion.round(), 1, 5))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    runs = parser.parse_args().runs
    chance, rows = np.random.default_rng(0), []
    for raters, taste in [(40, 0.15), (40, 0.35), (10, 0.15), (10, 0.35)]:
        verdicts = [judge(simulate(chance, raters, taste), list("ABCDEFG")) for _ in range(runs)]
        default = np.mean([any(pair.significant for pair in v.pairs) for v in verdicts])
        paired = np.mean([min(holm([p.p_paired_t for p in v.pairs])) < 0.05 for v in verdicts])
        covered = np.mean(
            [low <= 3 <= high for v in verdicts for low, high in v.intervals.values()]
        )
        rows.append((raters, taste, f"{default:.1%}", f"{paired:.1%}", f"{covered:.1%}"))
    header = ["Raters", "Rater x system SD", "Default test", "Paired t", "Intervals that cover"]
    print(tabulate(rows, header, tablefmt="github"))


if __name__ == "__main__":
    main()
