import json
import random
from collections import defaultdict

import krippendorff
import numpy as np
import pytest
from scipy import stats

from metaeval.jobs.models import Job
from metaeval.jobs.supervision import supervise
from metaeval.reports import tasks, wording
from metaeval.reports.renderings import as_json, as_text
from metaeval.reports.report import build_report
from metaeval.studies.demo import FINISHED_EXAMPLE, load_examples
from metaeval.studies.models import Study
from tests.raters import SYSTEMS, Visitor, exported, make_study, outputs_csv, score_of_kind

pytestmark = pytest.mark.django_db


def test_the_report_agrees_with_other_libraries_on_the_exported_ratings():
    table = outputs_csv(12).replace(
        "key3,sysbeta,Text 3 of kind 2", "key3,sysbeta,Text 3 of kind 1"
    )
    study = make_study(
        table.replace("key5,sysgamma,Text 5 of kind 3 melts.,melt\n", ""), items_per_rater=4
    )
    chance = random.Random(0)
    for number in range(15):
        Visitor(study, f"r{number}").begin().finish(lambda *_: chance.randint(1, 5))
    rows = exported(study)
    for name, section in json.loads(as_json(build_report(study)))["criteria"].items():
        cells, outputs = defaultdict(lambda: defaultdict(list)), defaultdict(dict)
        for row in (row for row in rows if row["criterion"] == name):
            cells[row["system"]][row["item"]].append(int(row["score"]))
            outputs[row["output"]][row["rater"]] = int(row["score"])
        means = {s: {item: np.mean(v) for item, v in cells[s].items()} for s in SYSTEMS}
        assert section["means"] == pytest.approx(
            {s: np.mean([*means[s].values()]) for s in SYSTEMS}
        )
        assert (section["scope"], section["ratings"]) == ("new raters", (12 * 3 - 2) * 5)
        matrix = [[scores.get(f"r{n}", np.nan) for scores in outputs.values()] for n in range(15)]
        for level, alpha in section["alpha"].items():
            assert alpha == pytest.approx(krippendorff.alpha(matrix, level_of_measurement=level))
        for pair in section["pairs"]:
            a, b = means[pair["a"]], means[pair["b"]]
            gaps = [a[item] - b[item] for item in a.keys() & b.keys()]
            assert pair["difference"] == pytest.approx(np.mean(gaps), abs=1e-9)
            assert pair["p_paired_t"] == pytest.approx(stats.ttest_1samp(gaps, 0).pvalue)


def test_the_page_and_the_text_give_the_same_verdict(job_db, researcher):
    study = make_study(outputs_csv(8))
    Visitor(study, "ann").begin().finish(score_of_kind)
    page = researcher.get(f"/studies/{study.pk}/verdict/").text
    for rendering in (page, as_text(build_report(study))):
        assert "sysgamma scores higher than every other system." in rendering
        assert "these raters only" in rendering
        assert "8 of 40 answers" in rendering
        assert "alpha is undefined" in rendering
        assert "0.023" in rendering  # three pairs, each by the sign test on eight items
    assert page.count("<circle") == 4 * 3


@pytest.mark.parametrize("systems, expected", [("a", "only system"), ("ab", "too few ratings")])
def test_a_single_answer_gives_a_report_with_no_claims(job_db, researcher, systems, expected):
    study = make_study(outputs_csv(1, systems))
    Visitor(study, "ann").begin().answer()
    assert expected in researcher.get(f"/studies/{study.pk}/verdict/").text
    assert json.loads(as_json(build_report(study)))["criteria"]["meta-s"]["intervals"]["a"] is None


def test_a_large_report_is_made_by_a_job_and_reused_until_ratings_arrive(
    job_db, researcher, monkeypatch
):
    monkeypatch.setattr(tasks, "SHORT_REPORT_RATINGS", 0)
    study = make_study()
    rater = Visitor(study, "ann").begin().answer(score_of_kind)
    path, expected = f"/studies/{study.pk}/verdict/", as_json(build_report(study))
    assert researcher.get(path).url == researcher.get(path).url
    job = Job.objects.get()
    supervise(job.pk)
    assert researcher.get(path + "?format=json").text == expected
    rater.answer()
    assert researcher.get(job.page + "&format=json").text == expected
    assert researcher.get(f"/api{path}".replace("verdict", "report")).status_code == 202


def test_the_finished_example_is_complete_and_marked_as_simulated():
    assert load_examples() == load_examples()
    study = Study.objects.get(name=FINISHED_EXAMPLE)
    report = build_report(study)
    assert (report["answers"], report["answers_wanted"], study.tasks.count()) == (90, 90, 90)
    assert wording.cautions(report) == ["These ratings are simulated. No person gave them."]
    assert {row["status"] for row in exported(study)} == {"simulated"}


def test_rounding_never_flips_a_p_value_or_signs_a_zero():
    assert [wording.p_value(p) for p in (0.0004, 0.0499, 0.05)] == ["<0.001", "<0.05", "0.050"]
    assert wording.number(-0.001) == "0.00"
