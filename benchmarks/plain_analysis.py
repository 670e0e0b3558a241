"""The report's tests as a researcher would write them with pandas and SciPy, to time beside it."""

import argparse
import json
from itertools import combinations

import krippendorff
import numpy as np
import pandas as pd
from scipy import stats


def clustered_p(rows: pd.DataFrame, a: str, b: str, differences: pd.Series) -> float:
    """The default test for new raters, as docs/statistics.md gives it."""
    rows = rows[rows.system.isin([a, b]) & rows.item.isin(differences.index)].copy()
    count = len(differences)
    rows["w"] = 1 / (count * rows.groupby(["item", "system"]).score.transform("size"))
    means = (rows.w * rows.score).groupby(rows.system).sum()
    rows["e"] = rows.score - rows.system.map(means)
    of_item, of_visit = rows.groupby("item").e, rows.groupby(["item", "rater"]).e
    others = (of_item.transform("size") - of_visit.transform("size")).clip(lower=1)
    level = (of_item.transform("sum") - of_visit.transform("sum")) / others
    slope = np.clip((level @ rows.e) / (level @ level), 0, 1)
    rows["u"] = np.where(rows.system == a, 1, -1) * rows.w * (rows.e - slope * level)
    raters = rows.groupby("rater")[["u", "w"]].sum()
    share = raters.w / 2
    g = 1 / (share @ share)
    vi = differences.var() / count
    vr = g / (g - 1) * (raters.u**2 / (1 - 2 * share + 1 / g)).sum()
    v = vi + max(0, vr - (rows.groupby(["item", "rater"]).u.sum() ** 2).sum())
    degrees = min(count - 1, v**2 / (vi**2 / (count - 1) + vr**2 / (g - 1)))
    return 2 * stats.t.sf(abs(differences.mean()) / v**0.5, degrees)


def analyse(rows: pd.DataFrame, clustered: bool) -> dict:
    cells = rows.pivot_table(index="item", columns="system", values="score")
    pairs = []
    for a, b in combinations(cells.columns, 2):
        differences = (cells[a] - cells[b]).dropna().round(10)
        paired = stats.ttest_1samp(differences, 0).pvalue
        signed_rank = stats.wilcoxon(differences, correction=True, method="approx").pvalue
        default = clustered_p(rows, a, b, differences) if clustered else paired
        pairs.append(
            {"a": a, "b": b, "p_paired_t": paired, "p_wilcoxon": signed_rank, "p": default}
        )
    highest = 0.0
    for rank, pair in enumerate(sorted(pairs, key=lambda pair: pair["p"])):
        pair["p_unadjusted"] = pair["p"]
        pair["p"] = highest = max(highest, min(1.0, (len(pairs) - rank) * pair["p"]))
    counts = rows.groupby(["item", "system"]).score.value_counts().unstack(fill_value=0)
    return {
        "means": cells.mean().to_dict(),
        "friedman": stats.friedmanchisquare(*cells.dropna().round(10).T.values).pvalue,
        "alpha": {
            level: krippendorff.alpha(
                value_counts=counts.values, value_domain=counts.columns, level_of_measurement=level
            )
            for level in ("ordinal", "interval")
        },
        "pairs": pairs,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ratings")
    parser.add_argument("--no-clustered", action="store_true", help="leave out the default test")
    options = parser.parse_args()
    criteria = pd.read_csv(options.ratings).groupby("criterion")
    print(json.dumps({name: analyse(rows, not options.no_clustered) for name, rows in criteria}))


if __name__ == "__main__":
    main()
