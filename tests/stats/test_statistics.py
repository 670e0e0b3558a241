import csv
import json
from collections import defaultdict
from statistics import mean, variance

import krippendorff
import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import stats

from metaeval.stats.agreement import krippendorff_alpha
from metaeval.stats.inference import holm, system_difference
from metaeval.stats.ratings import Ratings
from metaeval.stats.verdict import judge


def as_ratings(rows):
    """From (item, system, rater, score) and, optionally, the output."""
    rows = [row if len(row) == 5 else (*row, f"{row[0]}/{row[1]}") for row in rows]
    item, system, rater, score, output = zip(*rows, strict=True)
    codes = [np.unique(column, return_inverse=True)[1] for column in (item, system, rater, output)]
    return Ratings(*codes, np.array(score, float)), sorted(set(system))


def verdict_of(rows):
    return judge(*as_ratings(rows))


def simulated(seed, items=30, raters=14, taste=0.5, systems="ab"):
    chance = np.random.default_rng(seed)
    liking = chance.normal(0, taste, (raters, len(systems))) + chance.normal(0, 0.35, (raters, 1))
    return [
        (
            item,
            system,
            rater,
            np.clip(round(3 + quality + liking[rater, s] + chance.normal(0, 0.7)), 1, 5),
        )
        for item in range(items)
        for panel in [chance.choice(raters, min(raters, 4), replace=False)]
        for s, system in enumerate(systems)
        for quality in [chance.normal(0, 0.5)]
        for rater in panel
    ]


def cell_means(rows):
    cells = defaultdict(list)
    for item, system, _, score in rows:
        cells[item, system].append(float(score))
    return {cell: mean(scores) for cell, scores in cells.items()}, cells


def clustered_p_by_the_book(rows):
    """docs/statistics.md, line by line, with no arrays."""
    means, cells = cell_means(rows)
    items = {item for item, _ in means if (item, "a") in means and (item, "b") in means}
    rows, count = [row for row in rows if row[0] in items], len(items)
    differences = [means[item, "a"] - means[item, "b"] for item in items]
    of_system = {system: mean(means[item, system] for item in items) for system in "ab"}
    by_rater, by_cell, workload = defaultdict(float), defaultdict(float), defaultdict(int)
    for item, system, rater, score in rows:
        of_item = (means[item, "a"] + means[item, "b"]) / 2
        residual = score - of_system[system] - of_item + mean(of_system.values())
        u = (1 if system == "a" else -1) * residual / (count * len(cells[item, system]))
        by_rater[rater] += u
        by_cell[rater, item] += u
        workload[rater] += 1
    g = len(rows) ** 2 / sum(n**2 for n in workload.values())
    vi = variance(differences) / count
    vr = g / (g - 1) * sum(u**2 for u in by_rater.values())
    v = vi + max(0, vr - sum(u**2 for u in by_cell.values()))
    degrees = min(count - 1, v**2 / (vi**2 / (count - 1) + vr**2 / (g - 1)))
    return 2 * stats.t.sf(abs(mean(differences)) / v**0.5, degrees)


@given(st.integers(0, 10**6), st.sampled_from([0, 0.3, 0.6]))
def test_the_clustered_test_follows_its_formulas_also_with_missing_ratings(seed, missing):
    chance = np.random.default_rng(seed)
    rows = [row for row in simulated(seed) if chance.random() >= missing]
    ratings, _ = as_ratings(rows)
    gap = system_difference(ratings.of_system(0), ratings.of_system(1))
    assert gap.new_raters.p_value() == pytest.approx(clustered_p_by_the_book(rows), rel=1e-6)


@given(st.integers(0, 10**6))
def test_with_few_raters_the_default_is_scipys_paired_t_test(seed):
    rows = simulated(seed, raters=3)
    means, _ = cell_means(rows)
    a, b = ([means[item, system] for item in range(30)] for system in "ab")
    verdict, expected = verdict_of(rows), stats.ttest_rel(a, b)
    (pair,) = verdict.pairs
    assert verdict.scope == "these raters"
    assert (pair.p, pair.p_paired_t) == pytest.approx((expected.pvalue, expected.pvalue))
    assert pair.interval == pytest.approx(tuple(expected.confidence_interval()), abs=1e-9)
    assert verdict.intervals["a"] == pytest.approx(
        tuple(stats.ttest_1samp(a, 0).confidence_interval())
    )


def test_raters_tastes_fool_the_paired_t_test_but_not_the_default():
    verdicts = [verdict_of(simulated(seed, items=80, raters=20, taste=0.6)) for seed in range(400)]
    assert {verdict.scope for verdict in verdicts} == {"new raters"}
    assert np.mean([verdict.pairs[0].p_paired_t < 0.05 for verdict in verdicts]) > 0.2
    assert np.mean([verdict.pairs[0].significant for verdict in verdicts]) < 0.075
    covered = [low <= 3 <= high for low, high in (v.intervals["a"] for v in verdicts)]
    assert np.mean(covered) > 0.925


scores = st.none() | st.integers(-2, 7)


@given(
    st.lists(st.tuples(scores, scores, scores), min_size=2),
    st.sampled_from(["ordinal", "interval"]),
)
def test_alpha_matches_the_krippendorff_package(units, level):
    table = np.array(units, float)
    rated = ~np.isnan(table)
    assume(len(set(table[rated & (rated.sum(1, keepdims=True) > 1)])) > 1)
    ours = krippendorff_alpha(np.nonzero(rated)[0], table[rated], level)
    assert ours == pytest.approx(krippendorff.alpha(table.T, level_of_measurement=level), abs=1e-9)


def test_alpha_is_undefined_without_repeats_or_without_variation():
    assert krippendorff_alpha(np.array([0, 1]), np.array([1.0, 2.0]), "ordinal") is None
    assert krippendorff_alpha(np.array([0, 0]), np.array([3.0, 3.0]), "interval") is None


def test_holm_steps_down_and_leaves_out_tests_that_were_not_made():
    assert holm([0.04, None, 0.01, 0.03, 0.9]) == pytest.approx([0.09, None, 0.04, 0.09, 0.9])


@pytest.mark.parametrize("raters", [3, 14])
def test_a_shared_text_counts_for_both_systems_but_once_in_agreement(raters):
    own = [(*row, f"{row[0]}/{row[1]}") for row in simulated(1, raters=raters, systems="ac")]
    copies = [(item, "b", *rest) for item, system, *rest in own if system == "a"]
    alone, shared = verdict_of(own), verdict_of(own + copies)
    assert (shared.alpha, shared.ratings) == (pytest.approx(alone.alpha), alone.ratings)
    assert shared.means["b"] == shared.means["a"] == alone.means["a"]
    pair = shared.pairs[0]
    assert (pair.difference, pair.p, pair.p_paired_t, pair.significant) == (0, 1, 1, False)


@pytest.mark.parametrize("items, p", [(1, None), (2, 0.5), (10, 2**-9)])
def test_a_constant_difference_gets_the_sign_test_not_an_infinite_t(items, p):
    rows = [
        (item, system, 0, score) for item in range(items) for system, score in [("a", 4), ("b", 3)]
    ]
    assert verdict_of(rows).pairs[0].p == p


def test_a_pair_that_few_raters_compared_claims_nothing_of_new_raters():
    added = [(item + 100, *rest) for item, *rest in simulated(2, items=4, raters=2, systems="abc")]
    verdict = verdict_of(simulated(1) + added)
    assert [pair.scope for pair in verdict.pairs] == ["new raters", "these raters", "these raters"]


def test_systems_that_share_no_item_are_not_compared():
    (pair,) = verdict_of([(0, "a", 0, 5), (1, "a", 0, 5), (2, "b", 0, 1), (3, "b", 0, 1)]).pairs
    assert (pair.items, pair.difference, pair.p, pair.significant) == (0, None, None, False)


STUDIES = [
    "deepnlg",
    "dialsummeval_campus",
    "dialsummeval_mturk",
    "rankme_likert",
    "reprohum_definitions",
    "scratchplot_toloka",
]


@pytest.mark.parametrize("study", STUDIES)
def test_real_studies_match_r(real_data, study):
    folder = real_data / "ratings" / study
    with (folder / "ratings.csv").open() as file:
        table = [row for row in csv.DictReader(file) if row["score"]]
    for name, expected in json.loads((folder / "reference.json").read_text())["criteria"].items():
        rows = [row for row in table if row["criterion"] == name]
        verdict = verdict_of(
            [(r["item"], r["system"], r["rater"], float(r["score"])) for r in rows]
        )
        assert verdict.means == pytest.approx(expected["means"], abs=1e-6)
        assert verdict.alpha == pytest.approx(
            {k: expected["alpha"][k] for k in verdict.alpha}, abs=1e-6
        )
        adjusted = holm([pair.p_paired_t for pair in verdict.pairs])
        for pair, after_holm, theirs in zip(
            verdict.pairs, adjusted, expected["pairs"], strict=True
        ):
            assert (pair.a, pair.b, pair.items) == (theirs["a"], theirs["b"], theirs["n"])
            assert pair.difference == pytest.approx(theirs["diff"], abs=1e-6)
            assert pair.p_paired_t == pytest.approx(theirs["t_p"], rel=1e-6)
            assert after_holm == pytest.approx(theirs["t_p_holm"], rel=1e-6)
