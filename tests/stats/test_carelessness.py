import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import pearsonr

from benchmarks.careless_raters import flagged_shares, real_signs
from metaeval.stats.carelessness import find_signs


@pytest.mark.parametrize("systems, criteria", [(7, 4), (3, 4)])
def test_flags_catch_nine_in_ten_simulated_careless_raters_and_spare_the_honest(systems, criteria):
    shares = flagged_shares(20, systems, criteria)
    assert min(shares[kind] for kind in ("random", "constant", "rushed")) >= 0.9
    assert shares["honest"] <= 0.05


def signs_of(table):
    """A row for each rater, a column for each output."""
    rater, output = np.indices(table.shape).reshape(2, -1)
    return find_signs(
        rater, output, 0 * rater, table.ravel().astype(float), np.full(len(table), np.nan)
    )


def test_agreement_is_the_correlation_with_the_mean_of_the_others():
    chance = np.random.default_rng(0)
    table = (chance.normal(3, 1, 40) + chance.normal(0, 0.7, (4, 40))).round()
    expected = [pearsonr(row, np.delete(table, at, 0).mean(0))[0] for at, row in enumerate(table)]
    assert [each.agreement for each in signs_of(table)] == pytest.approx(expected)


def test_a_score_that_nearly_everyone_gives_is_not_straight_lining():
    table = np.full((5, 30), 6)
    table[1:, :3] = 4
    assert not any(each.flags for each in signs_of(table))


@pytest.mark.filterwarnings("error")
@given(st.lists(st.tuples(*[st.integers(0, n) for n in (5, 20, 1, 3)]), min_size=1, max_size=200))
def test_any_ratings_give_figures_within_their_ranges(rows):
    rater, output, criterion, score = np.array(rows).T
    for each in find_signs(rater, output, criterion, score.astype(float), np.ones(7)):
        assert 0 <= (each.sameness or 0) <= 1 and abs(each.agreement or 0) <= 1 + 1e-9


def test_real_raters_who_agree_are_not_flagged(real_data):
    signs = real_signs(real_data / "ratings/reprohum_definitions/ratings.csv")
    assert (len(signs), sum(bool(each.flags) for each in signs)) == (10, 0)
