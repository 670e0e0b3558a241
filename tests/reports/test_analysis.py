import json
import random
import subprocess
import sys
import zipfile
from unicodedata import normalize

import numpy as np
import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from scipy import stats

from metaeval.errors import InputError
from metaeval.jobs.models import Job
from metaeval.reports.renderings import render
from metaeval.reports.report import build_report
from tests.reports.ratings import HEADER, analysed, as_csv, evidence_of, saved, simulated_rows

ROWS = simulated_rows()


def test_the_report_depends_on_neither_the_order_of_rows_nor_raters_ids(tmp_path):
    report = analysed(saved(tmp_path, ROWS))
    shuffled = random.Random(1).sample(ROWS, len(ROWS))
    renamed = [[item, system, rater[::-1], *rest] for item, system, rater, *rest in shuffled]
    other = analysed(saved(tmp_path, renamed))
    assert (other["criteria"], other["ratings_sha256"]) == (
        report["criteria"],
        report["ratings_sha256"],
    )
    assert analysed(saved(tmp_path, ROWS[1:]))["ratings_sha256"] != report["ratings_sha256"]


@pytest.mark.parametrize("factor, shift", [(25, -25), (0.001, 0), (-1, 0)])
def test_another_scale_gives_the_same_tests(tmp_path, factor, shift):
    plain = analysed(saved(tmp_path, ROWS))["criteria"]["wit"]
    scaled = analysed(saved(tmp_path, [[*r[:4], r[4] * factor + shift] for r in ROWS]))
    section = scaled["criteria"]["wit"]
    assert section["alpha"] == pytest.approx(plain["alpha"])
    for key in ("p", "p_wilcoxon"):
        expected = [pair[key] for pair in plain["pairs"]]
        assert [pair[key] for pair in section["pairs"]] == pytest.approx(expected, rel=1e-4)


def test_a_scale_too_narrow_to_test_is_refused(tmp_path):
    with pytest.raises(InputError, match="Multiply them"):
        analysed(saved(tmp_path, [[*row[:4], row[4] * 1e-12] for row in ROWS]))


def test_a_fine_scale_is_binned_and_every_rating_is_in_a_bin(tmp_path):
    rows = [[item, "A", "r", "c", item] for item in range(101)]
    found = analysed(saved(tmp_path, rows))["criteria"]["c"]["distribution"]
    assert (found["scores"][-1], found["counts"]["A"]) == ("90 to 100", [10] * 9 + [11])


def test_equal_texts_that_were_rated_apart_stay_two_outputs(tmp_path):
    with_texts = saved(tmp_path, [[*row, "The same text"] for row in ROWS], [*HEADER, "output"])
    report = analysed(with_texts)
    assert (report["ratings"], report["examples"][0]["text"]) == (len(ROWS), "The same text")


def test_excluding_a_rater_equals_removing_their_rows(tmp_path):
    everyone = analysed(saved(tmp_path, ROWS))["criteria"]["wit"]
    section = analysed(saved(tmp_path, ROWS), exclude=["WORKER1"])["criteria"]["wit"]
    removed = analysed(saved(tmp_path, [row for row in ROWS if row[2] != "WORKER1"]))
    assert section["means"] == removed["criteria"]["wit"]["means"] != everyone["means"]
    assert section["with_excluded"]["means"] == everyone["means"]


def test_excluding_a_rater_takes_their_outputs_out_of_the_metrics_means(tmp_path):
    rows = [[1, system, "ann", "wit", at] for at, system in enumerate("ABC")]
    measured = [[1, "A", 1], [1, "B", 2], [1, "C", 3], [2, "A", 99]]
    report = analysed(
        saved(tmp_path, [*rows, [2, "A", "bob", "wit", 1]]),
        metrics=saved(tmp_path, measured, ["item", "system", "bleu"], "metrics.csv"),
        exclude=["bob"],
    )
    assert report["correlations"]["metrics"][0]["systems"]["pearson"] == pytest.approx(1)


def test_names_are_the_same_in_any_unicode_normalisation(tmp_path):
    def report_in(*forms):
        def spelt(name):
            return normalize(chance.choice(forms), f"é{name}")

        rows = [[*map(spelt, row[:4]), row[4], "A text"] for row in ROWS]
        measured = [[spelt(f"i{n}"), spelt(s), n] for n in range(12) for s in "ABC"]
        return analysed(
            saved(tmp_path, rows, [*HEADER, "text"]),
            metrics=saved(tmp_path, measured, ["item", "system", "bleu"], "metrics.csv"),
            exclude=[spelt("WORKER1")],
            primary_system=spelt("A"),
            primary_criterion=spelt("wit"),
        )

    chance = random.Random(0)
    clean = report_in("NFC")
    assert (clean["items"], clean["raters"], len(clean["examples"])) == (12, 3, 9)
    assert report_in("NFD") == report_in("NFC", "NFD") == clean


def test_a_raters_id_in_the_name_of_a_file_or_column_stays_out_of_the_report(tmp_path):
    header, rows = [*HEADER, "remarks of Worker2"], [[*row, "none given"] for row in ROWS]
    report = analysed(saved(tmp_path, rows, header, "from_worker1.csv"))
    assert report["study"] == "Ratings"
    assert report["notes"] == ["Columns that were not used: remarks of [rater]."]
    assert analysed(saved(tmp_path, ROWS, name="pilot v1.2.csv"))["study"] == "pilot v1.2"


def test_a_rater_who_repeats_themselves_is_not_passed_off_as_agreement(tmp_path):
    own = [row for row in ROWS if row[2] == "WORKER1"]
    alone = analysed(saved(tmp_path, own + own))["criteria"]["wit"]
    assert (alone["alpha"]["ordinal"], alone["repeats"]) == (None, len(own) // 2)
    assert "more than once" in analysed(saved(tmp_path, ROWS + own))["cautions"][0]
    assert analysed(saved(tmp_path, ROWS + own[:1]))["cautions"] == []


def test_systems_that_tie_share_the_highest_mean(tmp_path):
    rows = ROWS + [[item, "D", *rest] for item, system, *rest in ROWS if system == "C"]
    headline = analysed(saved(tmp_path, rows))["criteria"]["wit"]["headline"]
    assert headline.startswith("C shares the highest mean")


def test_a_confounded_design_is_named_at_the_top(tmp_path):
    report = analysed(saved(tmp_path, [[i, s, s + r, *rest] for i, s, r, *rest in ROWS]))
    assert "kinder raters" in report["cautions"][0]
    assert report["criteria"]["wit"]["headline"].startswith("There is no verdict")


def test_correlations_match_scipy(tmp_path):
    cells = sorted({(row[0], row[1]) for row in ROWS})
    means = {
        name: [np.mean([r[4] for r in ROWS if (r[0], r[1], r[3]) == (*c, name)]) for c in cells]
        for name in ("fluency", "wit")
    }
    bleu = np.random.default_rng(0).random(len(cells))
    table = [(*cell, value) for cell, value in zip(cells, bleu, strict=True)]
    metrics = saved(tmp_path, table, ["Item", "System", "BLEU"], "metrics.csv")
    found = analysed(saved(tmp_path, ROWS), metrics=metrics)["correlations"]
    for row, other in ((found["criteria"][0], means["wit"]), (found["metrics"][0], bleu)):
        assert row["outputs"]["pearson"] == pytest.approx(
            stats.pearsonr(means["fluency"], other)[0]
        )
        assert row["outputs"]["spearman"] == pytest.approx(
            stats.spearmanr(means["fluency"], other)[0]
        )
    of_systems = saved(tmp_path, [("A", 9), ("B", 5), ("C", 4)], ["system", "ppl"], "metrics.csv")
    row = analysed(saved(tmp_path, ROWS), metrics=of_systems)["correlations"]["metrics"][0]
    assert (row["outputs"]["count"], row["systems"]["spearman"]) == (0, pytest.approx(-1))


@pytest.mark.parametrize(
    "options, message",
    [
        ({"exclude": ["nobody"]}, "no rater 'nobody'"),
        ({"primary_system": "Z"}, "no system 'Z'. The ratings have: A, B, C"),
        ({"lowest": 1}, "A scale needs"),
        ({"lowest": 1, "highest": 4}, r"Row \d+, column 'score': 5 is not on the scale"),
        ({"columns": ["judge=x"]}, "ROLE=NAME"),
    ],
)
def test_a_wrong_option_is_named(tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        analysed(saved(tmp_path, ROWS), **options)


def test_other_and_damaged_archives_are_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("batch.csv", "")
    with pytest.raises(InputError, match="no replication archive"):
        analysed(tmp_path / "a.zip")
    (tmp_path / "a.zip").write_bytes(b"PK")
    with pytest.raises(InputError, match="cannot be read as an archive"):
        analysed(tmp_path / "a.zip")


cell = st.tuples(
    st.sampled_from("123"),
    st.sampled_from(["A", "=B", "Ж"]),
    st.sampled_from("xyz"),
    st.sampled_from(["c", "-d"]),
    st.sampled_from([1, 2, 5, -0.25, ""]),
    st.sampled_from(["", "", "excluded"]),
)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=80)
@given(rows=st.lists(cell, max_size=40))
def test_any_small_table_renders_and_its_archive_gives_the_same_report(tmp_path, rows):
    evidence = evidence_of(
        saved(tmp_path, [("1", "A", "x", "c", 3, ""), *rows], [*HEADER, "status"])
    )
    report = build_report(evidence)
    for form in ("text", "latex"):
        assert report["ratings_sha256"][:8].encode() in render(form, report, evidence)
    (tmp_path / "a.zip").write_bytes(render("archive", report, evidence))
    assert analysed(tmp_path / "a.zip") == report


def test_an_upload_goes_from_the_page_to_a_download_and_is_deleted_whole(job_db, researcher):
    def upload(rows):
        file = SimpleUploadedFile("оценки.csv", as_csv(HEADER, rows).encode())
        return researcher.post("/analyses/", {"uploads": file, "primary_system": "c"}, follow=True)

    assert "Row 2, column &#39;score&#39;: &#39;x&#39; is not" in upload([[*ROWS[0][:4], "x"]]).text
    assert not Job.objects.exists()
    assert "wit: C scores higher than A and B." in upload(ROWS).text
    job = Job.objects.get()
    assert "216 ratings of 3 systems" in researcher.get("/analyses/").text
    download = researcher.post(job.page, {"format": "pdf"}, follow=True)
    assert b"".join(download.streaming_content).startswith(b"%PDF")
    researcher.post(job.page + "delete/")
    assert not Job.objects.exists()
    assert not default_storage.exists(job.parameters["folder"])


def test_the_api_and_the_command_give_one_report_and_the_command_needs_no_home(
    job_db, researcher, install
):
    half = len(ROWS) // 2
    parts = [saved(install.folder, ROWS[:half]), saved(install.folder, ROWS[half:], name="b.csv")]
    options = ["--format", "json", "--seed", "7", "--exclude", "WORKER0"]
    printed = json.loads(install.run("analyze", *parts, *options).stdout)
    assert not (install.folder / "home").exists()
    assert "would overwrite" in install.run("analyze", *parts, "-o", parts[1], fails=True).stderr

    files = [SimpleUploadedFile(part.name, part.read_bytes()) for part in parts]
    job = researcher.post(
        "/api/analyses/", {"files": files, "seed": 7, "exclude": "WORKER0"}
    ).json()
    assert researcher.get(f"/api/analyses/{job['id']}/report/").json() == printed
    made = researcher.post(f"/api/analyses/{job['id']}/renderings/", {"format": "archive"}).json()
    archive = install.folder / "archive.zip"
    archive.write_bytes(b"".join(researcher.get(made["file"]).streaming_content))
    assert analysed(archive) == printed


def test_the_pages_load_no_numeric_library():
    check = (
        "import django, sys; django.setup(); import metaeval.urls, metaeval.templating;"
        "print({'numpy', 'scipy', 'pandas', 'typst'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", check], text=True) == "set()\n"
