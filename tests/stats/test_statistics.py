from collections import defaultdict
from itertools import combinations
from statistics import fmean, mean, variance

import krippendorff
import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import stats

from metaeval.stats.agreement import alpha_interval, krippendorff_alpha
from metaeval.stats.inference import holm, system_difference
from metaeval.stats.ranking import letter_groups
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


def default_p_by_the_book(rows, scope):
    """docs/statistics.md, line by line, with no arrays."""
    means, cells = cell_means(rows)
    items = {item for item, _ in means if (item, "a") in means and (item, "b") in means}
    rows, count = [row for row in rows if row[0] in items], len(items)
    differences = [means[item, "a"] - means[item, "b"] for item in items]
    of_system = {system: mean(means[item, system] for item in items) for system in "ab"}
    rows = [(item, system, rater, score - of_system[system]) for item, system, rater, score in rows]
    levels = [
        fmean([e for i, _, r, e in rows if i == item and r != rater] or [0])
        for item, _, rater, _ in rows
    ]
    slope = sum(m * row[3] for m, row in zip(levels, rows, strict=True)) / sum(m**2 for m in levels)
    by_rater, by_visit, share = defaultdict(float), defaultdict(float), defaultdict(float)
    for (item, system, rater, e), level in zip(rows, levels, strict=True):
        w = 1 / (count * len(cells[item, system]))
        u = (w if system == "a" else -w) * (e - min(1, max(0, slope)) * level)
        by_rater[rater] += u
        by_visit[rater, item] += u
        share[rater, system] += w
    s = {rater: (share[rater, "a"] + share[rater, "b"]) / 2 for rater in by_rater}
    g = 1 / sum(x**2 for x in s.values())
    rater_degrees = max(1, g - 1)
    vi = variance(differences) / count
    vr = sum(u**2 / (1 - 2 * s[rater] + 1 / g) for rater, u in by_rater.items())
    vc = sum(u**2 for u in by_visit.values())
    if scope == "new raters":
        vr *= 1 + 1 / rater_degrees
    else:
        kindness = {rater: fmean(e for _, _, r, e in rows if r == rater) for rater in s}
        vi += sum((share[r, "a"] - share[r, "b"]) * kindness[r] for r in s) ** 2
        fewer = min(1 / sum(share[r, system] ** 2 for r in s) for system in "ab")
        vr, vc = (part * (1 - fewer / len(s)) for part in (vr, vc))
    v = vi + max(0, vr - vc)
    degrees = min(count - 1, max(1, v**2 / (vi**2 / (count - 1) + vr**2 / rater_degrees)))
    return 2 * stats.t.sf(abs(mean(differences)) / v**0.5, degrees)


@given(
    st.integers(0, 10**6),
    st.sampled_from([0, 0.3, 0.6]),
    st.sampled_from([("new raters", 14), ("these raters", 6)]),
)
def test_the_default_test_follows_its_formulas_also_with_missing_ratings(seed, missing, case):
    chance, (scope, raters) = np.random.default_rng(seed), case
    rows = [row for row in simulated(seed, raters=raters) if chance.random() >= missing]
    ratings, _ = as_ratings(rows)
    gap = system_difference(ratings.of_system(0), ratings.of_system(1)).in_scope(scope)
    assert gap.p_value() == pytest.approx(default_p_by_the_book(rows, scope), rel=1e-6)


@given(st.integers(0, 10**6))
def test_with_few_equally_busy_raters_the_default_is_scipys_paired_t_test(seed):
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
    verdict = verdict_of(rows)
    assert (verdict.pairs[0].p, verdict.pairs[0].interval) == (p, None)
    assert verdict.intervals == {"a": None, "b": None}


def test_a_pair_that_few_raters_compared_claims_nothing_of_new_raters():
    added = [(item + 100, *rest) for item, *rest in simulated(2, items=4, raters=2, systems="abc")]
    verdict = verdict_of(simulated(1) + added)
    assert [pair.scope for pair in verdict.pairs] == ["new raters", "these raters", "these raters"]


def test_systems_that_share_no_item_are_not_compared():
    (pair,) = verdict_of([(0, "a", 0, 5), (1, "a", 0, 5), (2, "b", 0, 1), (3, "b", 0, 1)]).pairs
    assert (pair.items, pair.difference, pair.p, pair.significant) == (0, None, None, False)


def test_one_busy_raters_taste_is_no_finding_about_these_raters():
    chance, liking = np.random.default_rng(0), [1, -0.5, -0.5]
    rows = [
        (item, system, rater, 3 + liking[rater] * (system == "a") + chance.normal(0, 0.5))
        for item, rater in enumerate([0] * 80 + [1, 2] * 10)
        for system in "ab"
    ]
    (pair,) = verdict_of(rows).pairs
    assert (pair.scope, pair.p_paired_t < 1e-6, pair.significant) == ("these raters", True, False)


@pytest.mark.parametrize("raters", [3, 14])
def test_systems_with_raters_of_their_own_get_no_verdict(raters):
    rows = [(i, s, f"{s}{r}", x + (s == "a")) for i, s, r, x in simulated(0, raters=raters)]
    (pair,) = verdict_of(rows).pairs
    assert (pair.confounded, pair.p, pair.interval, pair.significant) == (True, None, None, False)


def test_a_primary_system_is_corrected_over_its_own_pairs_only():
    ratings, names = as_ratings(simulated(3, systems="abcd"))
    everything, planned = judge(ratings, names).pairs, judge(ratings, names, "b").pairs
    family = [pair for pair in planned if not pair.exploratory]
    assert [pair.a + pair.b for pair in family] == ["ab", "bc", "bd"]
    assert [pair.p for pair in family] == holm([pair.p_unadjusted for pair in family])
    assert [p.p for p in planned if p.exploratory] == [
        p.p for p in everything if "b" not in p.a + p.b
    ]


@given(st.integers(0, 10**6))
def test_rank_tests_effect_size_and_reliability_match_their_definitions(seed):
    rows = simulated(seed, items=12, raters=3, systems="abc")
    means, verdict = cell_means(rows)[0], verdict_of(rows)
    table = np.array([[means[item, system] for system in "abc"] for item in range(12)])
    gaps, pair = (table[:, 0] - table[:, 1]).round(10), verdict.pairs[0]
    expected = stats.wilcoxon(gaps, correction=True, method="approx").pvalue
    assert pair.p_wilcoxon == pytest.approx(expected)
    assert pair.effect_size == pytest.approx(gaps.mean() / gaps.std(ddof=1), abs=1e-8)
    assert verdict.friedman.p == pytest.approx(stats.friedmanchisquare(*table.round(10).T).pvalue)
    cronbach = 12 / 11 * (1 - table.var(axis=1, ddof=1).sum() / table.sum(axis=0).var(ddof=1))
    assert verdict.reliability == pytest.approx(max(0, cronbach), abs=1e-6)


@given(st.sets(st.frozensets(st.sampled_from("ABCDEFG"), min_size=2, max_size=2)))
def test_two_systems_share_a_letter_exactly_if_they_were_not_told_apart(apart):
    letters = letter_groups(list("ABCDEFG"), apart)
    assert all(letters.values())
    for a, b in combinations(letters, 2):
        assert set(letters[a]).isdisjoint(letters[b]) == ({a, b} in apart)


def test_alphas_interval_matches_a_bootstrap_of_the_krippendorff_package():
    chance = np.random.default_rng(0)
    table = np.clip((chance.normal(3, 0.9, (80, 1)) + chance.normal(0, 0.8, (80, 3))).round(), 1, 5)
    unit = np.arange(80).repeat(3)
    alphas = [
        krippendorff.alpha(table[chance.integers(80, size=80)].T, level_of_measurement="ordinal")
        for _ in range(1000)
    ]
    ours = alpha_interval(unit, unit, table.ravel(), "ordinal", seed=0)
    assert ours == pytest.approx(np.quantile(alphas, [0.025, 0.975]), abs=0.025)
