"""The paper's 80 items x 5 raters beside the planner's cheaper design, in simulated studies."""

import argparse

import numpy as np
from simulation import ITEM_SYSTEM_SD, RESIDUAL_SD, Design, Study, tested_pairs
from tabulate import tabulate

from metaeval.stats.agreement import krippendorff_alpha
from metaeval.stats.planning import Question, plan

GAP = 0.3
ROUNDING_VARIANCE = 1 / 12


def simulate(chance: np.random.Generator, planned: dict, taste: float, runs: int) -> list[str]:
    """One system of seven is better. Power is the share of its six pairs that are significant."""
    design = Design(
        planned["raters"], taste, planned["items"], raters_per_item=planned["raters_per_item"]
    )
    found, alphas = [], []
    for _ in range(runs):
        ratings = Study(chance, design).ratings(GAP)
        pairs = [pair for pair in tested_pairs(ratings) if pair.a == "00"]
        found.append(np.mean([pair.significant and pair.difference > 0 for pair in pairs]))
        alphas.append(krippendorff_alpha(ratings.output, ratings.score, "ordinal"))
    return [
        f"{np.mean(found):.1%} ± {1.96 * np.std(found) / runs**0.5:.1%}",
        f"{np.mean(alphas):.2f} ± {1.96 * np.std(alphas):.2f}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=2000)
    runs = parser.parse_args().runs
    chance, rows = np.random.default_rng(0), []
    residual = (RESIDUAL_SD**2 + ROUNDING_VARIANCE) ** 0.5
    for taste in (0.15, 0.25, 0.35):
        noise = {"item_system_sd": ITEM_SYSTEM_SD, "rater_system_sd": taste}
        made = plan(Question(gap=GAP, residual_sd=residual, **noise))
        for name in ("paper", "matching_paper", "cheapest"):
            design = made[name]
            mix = "{items} x {raters_per_item}, {items_per_rater} a rater".format(**design)
            size = f"{design['ratings'] / made['paper']['ratings']:.0%}"
            simulated = simulate(chance, design, taste, runs)
            rows.append((taste, name, mix, size, f"{design['power']:.0%}", *simulated))
    header = ["Rater x system SD", "Design", "Items x raters", "Ratings", "Planned power"]
    print(tabulate(rows, [*header, "Simulated power", "Alpha in 19 of 20"], tablefmt="github"))


if __name__ == "__main__":
    main()
