"""How often the tests find a difference among equal systems, in simulated studies."""

import argparse

import numpy as np
from simulation import Design, Study, tested_pairs
from tabulate import tabulate

from metaeval.stats.inference import holm
from metaeval.stats.rule import NEW_RATERS, THESE_RATERS

RATERS = (2, 3, 5, 10, 30, 100)
TASTES = (0.15, 0.35, 1.0)
DESIGNS = {
    "even workloads": {},
    "uneven workloads": {"skew": 1, "raters_per_item": 2},
    "uneven, 20% missing": {"skew": 0.6, "raters_per_item": 3, "missing": 0.2},
    "one rating a cell, uneven": {"skew": 0.6, "raters_per_item": 1, "split": True},
    "raters lean to some systems": {"raters_per_item": 1, "split": True, "lean": 2},
}


def one_study(chance: np.random.Generator, design: Design) -> tuple[bool, bool, bool]:
    """Whether it claims to hold for new raters; whether the default test errs; and paired t."""
    study = Study(chance, design)
    pairs = tested_pairs(study.ratings())
    general = 2 * sum(pair.scope == NEW_RATERS for pair in pairs) > len(pairs)
    if any(pair.scope == THESE_RATERS for pair in pairs):
        # Scope follows from who rated what, so each pair can be judged under its own hypothesis.
        study.level(np.bincount(study.rater, minlength=design.raters) > 0)
        levelled = tested_pairs(study.ratings())
        pairs = [p if p.scope == NEW_RATERS else q for p, q in zip(pairs, levelled, strict=True)]
    paired = [p for p in holm([pair.p_paired_t for pair in pairs]) if p is not None]
    return general, any(pair.significant for pair in pairs), min(paired) < 0.05


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--systems", type=int, default=7)
    parser.add_argument("--items", type=int, default=80)
    options = parser.parse_args()
    size = {"systems": options.systems, "items": options.items}
    chance, rows = np.random.default_rng(0), []
    for name, shape in DESIGNS.items():
        for raters in RATERS:
            designs = [Design(raters, taste, **size, **shape) for taste in TASTES]
            runs = [[one_study(chance, d) for _ in range(options.runs)] for d in designs]
            general, default, paired = np.mean(runs, axis=1).T
            rates = [f"{rate:.1%}" for rate in (*default, paired.max())]
            rows.append((name, raters, f"{general.mean():.0%}", *rates))
    header = ["Design", "Raters", "Claims new raters", *(f"SD {taste}" for taste in TASTES)]
    print(tabulate(rows, [*header, "Paired t, worst"], tablefmt="github"))
    margin = 1.96 * (0.05 * 0.95 / options.runs) ** 0.5
    print(f"\nA true 5% shows as {0.05 - margin:.1%} to {0.05 + margin:.1%} in 19 cells of 20.")


if __name__ == "__main__":
    main()
