"""How many simulated careless raters the flags catch, and what they flag in real ratings."""

import argparse
import csv
import gzip
import sys
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
from tabulate import tabulate

sys.path.insert(0, str(Path(__file__).parent.parent))

from metaeval.stats.carelessness import Signs, find_signs

KINDS = ("honest", "random", "constant", "rushed")
CROWD = np.repeat(range(4), (80, 7, 7, 6))
ITEMS_EACH, RATERS_PER_ITEM = 10, 5


def simulate(seed: int, systems: int, criteria: int, noise: float) -> list[Signs]:
    """Random and constant raters take an honest time; rushed ones try, but see half as much."""
    chance = np.random.default_rng(seed)
    items = len(CROWD) * ITEMS_EACH // RATERS_PER_ITEM
    dealt = np.concatenate([chance.permutation(items) for _ in range(RATERS_PER_ITEM)])
    hands = chance.permutation(dealt.reshape(len(CROWD), ITEMS_EACH))
    truth = (
        chance.normal(0, 0.4, (systems, criteria))
        + chance.normal(0, 0.3, (items, 1, criteria))
        + chance.normal(0, 0.5, (items, systems, criteria))
    )
    rater, nth, system, criterion = np.indices((len(CROWD), ITEMS_EACH, systems, criteria)).reshape(
        4, -1
    )
    item, kind = hands[rater, nth], np.array(KINDS)[CROWD[rater]]
    leniency, steadiness = chance.normal(0, 0.35, len(CROWD)), chance.lognormal(0, 0.2, len(CROWD))
    taste = chance.normal(0, 0.15, (len(CROWD), systems, criteria))[rater, system, criterion]
    seen = truth[item, system, criterion] * np.where(kind == "rushed", 0.5, 1)
    opinion = 3.2 + seen + leniency[rater] + taste + chance.normal(0, noise * steadiness[rater])
    score = np.clip(opinion.round(), 1, 5)
    score = np.where(kind == "random", chance.integers(1, 6, len(score)), score)
    score = np.where(kind == "constant", chance.integers(1, 6, len(CROWD))[rater], score)
    pace = chance.lognormal(np.log(3), 0.45, len(CROWD))
    pace = np.where(KINDS.index("rushed") == CROWD, chance.uniform(0.3, 0.8, len(CROWD)), pace)
    return find_signs(rater, item * systems + system, criterion, score, pace)


def flagged_shares(runs: int, systems: int, criteria: int, noise: float = 0.7) -> dict[str, float]:
    studies = (simulate(seed, systems, criteria, noise) for seed in range(runs))
    flagged = np.array([[bool(each.flags) for each in signs] for signs in studies])
    shares = {kind: flagged[:, at == CROWD].mean() for at, kind in enumerate(KINDS)}
    return shares | {"all careless": flagged[:, CROWD > 0].mean()}


def mturk_paces(folder: Path) -> dict[str, float]:
    """Each worker's median seconds a score, if MTurk's batch files lie beside the ratings."""
    paces = defaultdict(list)
    for path in folder.glob("Batch_*.csv.gz"):
        with gzip.open(path, "rt", newline="") as file:
            for row in csv.DictReader(file):
                scores = sum(name.startswith("Answer.") for name in row)
                paces[row["WorkerId"]].append(float(row["WorkTimeInSeconds"]) / scores)
    return {worker: float(np.median(times)) for worker, times in paces.items()}


def real_signs(path: Path) -> list[Signs]:
    with path.open(newline="") as file:
        rows = list(csv.DictReader(file))

    def codes(*names: str) -> np.ndarray:
        return np.unique(
            ["/".join(row[name] for name in names) for row in rows], return_inverse=True
        )[1]

    rater, score = codes("rater"), np.array([float(row["score"]) for row in rows])
    paces = mturk_paces(path.parent)
    pace = np.array([paces.get(name, np.nan) for name in np.unique([row["rater"] for row in rows])])
    return find_signs(rater, codes("item", "system"), codes("criterion"), score, pace)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ratings", type=Path, nargs="*", help="long tables of real ratings")
    parser.add_argument("--runs", type=int, default=200)
    options = parser.parse_args()
    rows = [
        {"systems": systems, "criteria": criteria, "noise": str(noise)}
        | {k: f"{v:.1%}" for k, v in flagged_shares(options.runs, systems, criteria, noise).items()}
        for systems, criteria, noise in (
            (7, 4, 0.7),
            (3, 4, 0.7),
            (7, 1, 0.7),
            (3, 1, 0.7),
            (7, 4, 1.2),
        )
    ]
    print(tabulate(rows, "keys", tablefmt="github"))
    for path in options.ratings:
        signs = real_signs(path)
        typical = np.median([each.agreement for each in signs if each.agreement is not None])
        kinds = dict(Counter(kind for each in signs for kind in each.flags))
        flagged = f"{sum(bool(each.flags) for each in signs)} of {len(signs)} raters flagged"
        print(f"{path.parent.name}: median agreement {typical:.2f}, {flagged} {kinds}")


if __name__ == "__main__":
    main()
