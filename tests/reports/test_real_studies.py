import json

import pytest

from metaeval.stats.inference import holm
from tests.reports.ratings import analysed

STUDIES = [
    "deepnlg",
    "dialsummeval_campus",
    "dialsummeval_mturk",
    "rankme_likert",
    "reprohum_definitions",
    "scratchplot_toloka",
]


def reference(folder):
    return json.loads((folder / "reference.json").read_text())["criteria"]


def assert_matches(section, expected):
    assert section["means"] == pytest.approx(expected["means"], abs=1e-6)
    alpha = {level: expected["alpha"][level] for level in section["alpha"]}
    assert section["alpha"] == pytest.approx(alpha, abs=1e-6)
    friedman = [expected["friedman"][key] for key in ("chisq", "df", "p", "n_items")]
    assert list(section["friedman"].values()) == pytest.approx(friedman, rel=1e-6, abs=0)
    adjusted = holm([pair["p_paired_t"] for pair in section["pairs"]])
    for pair, after_holm, theirs in zip(section["pairs"], adjusted, expected["pairs"], strict=True):
        assert (pair["a"], pair["b"], pair["items"]) == (theirs["a"], theirs["b"], theirs["n"])
        assert [pair["difference"], pair["t_paired"]] == pytest.approx(
            [theirs["diff"], theirs["t"]], abs=1e-6
        )
        assert [pair["p_paired_t"], after_holm, pair["p_wilcoxon"]] == pytest.approx(
            [theirs["t_p"], theirs["t_p_holm"], theirs["wilcoxon_p"]], rel=1e-6, abs=0
        )
        assert not pair["confounded"]


@pytest.mark.parametrize("study", STUDIES)
def test_real_studies_match_r(real_data, study):
    folder = real_data / "ratings" / study
    report = analysed(folder / "ratings.csv")
    for name, expected in reference(folder).items():
        assert_matches(report["criteria"][name], expected)


def test_raw_batch_files_match_r_and_warn_of_their_agreement(real_data):
    folder = real_data / "ratings/dialsummeval_mturk"
    report = analysed(*sorted(folder.glob("Batch_*")))
    assert (report["items"], report["raters"], report["ratings"]) == (100, 283, 28_000)
    assert "little more than chance" in report["cautions"][0]
    for section, expected in zip(
        report["criteria"].values(), reference(folder).values(), strict=True
    ):
        assert_matches(section, expected)


@pytest.mark.parametrize("study", ["deepnlg", "reprohum_definitions", "scratchplot_toloka"])
def test_the_mixed_model_matches_lmertest(real_data, study):
    folder = real_data / "ratings" / study
    report = analysed(folder / "ratings.csv", mixed_model=True)
    for name, section in reference(folder).items():
        ours, theirs = report["criteria"][name]["mixed_model"], section["lmer_full"]
        assert ours["reml_criterion"] == pytest.approx(theirs["reml_criterion"], abs=1e-4)
        assert ours["sd"] == pytest.approx(
            {k.lower(): v for k, v in theirs["sd"].items()}, abs=1e-3
        )
        for pair, term in zip(ours["pairs"], theirs["coef"][1:], strict=False):
            assert [-pair["difference"], pair["standard_error"], pair["degrees"]] == pytest.approx(
                [term["estimate"], term["se"], term["df"]], rel=2e-3
            )
