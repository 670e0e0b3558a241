import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.django import TestCase

from metaeval.jobs.models import Job
from metaeval.studies.answers import counted_tasks, tasks_with_excluded
from metaeval.studies.editing import update_study
from metaeval.studies.exporting import Table
from metaeval.studies.membership import decide, set_excluded
from metaeval.studies.progress import is_collecting, results_version
from metaeval.studies.tasks import start_export
from tests.raters import Visitor, exported, let_leases_run_out, make_study, outputs_csv

pytestmark = pytest.mark.django_db


def names(tasks):
    return sorted(set(tasks.values_list("rater__participant", flat=True)))


def test_exclusion_reopens_places_and_restoring_takes_them_back():
    study = make_study(raters_per_item=2)
    for name in ("ann", "bob"):
        Visitor(study, name).begin().finish()
    ann, versions = study.raters.get(participant="ann"), [results_version(study)]
    assert not is_collecting(study)
    set_excluded(study, ann, True, by="ada")
    versions.append(results_version(study))
    assert is_collecting(study)
    Visitor(study, "cy").begin().finish()
    versions.append(results_version(study))
    assert names(counted_tasks(study)) == ["bob", "cy"]
    assert names(tasks_with_excluded(study)) == ["ann", "bob"]
    set_excluded(study, ann, False, by="ada")
    assert names(counted_tasks(study)) == ["ann", "bob"]
    assert len({*versions, results_version(study)}) == 4


def test_exclusion_is_logged_keeps_rows_and_leaves_pay_alone():
    study = make_study(pay={"reward": "2"})
    rater = Visitor(study, "ann").begin().answer()
    decide(study, "ANN", "exclude", by="ada", reason="Pasted comments")
    assert rater.answer().code  # the answer in hand is kept too, and they can be paid
    assert {row["status"] for row in exported(study, "all-ratings")} == {"excluded"}
    assert (exported(study), exported(study, "pay")[0]["total"]) == ([], "2.00")
    decide(study, "ann", "restore", by="ada")
    assert len(exported(study)) == 24
    log = [(row["action"], row["by"], row["reason"]) for row in exported(study, "decisions")]
    assert log == [("excluded", "ada", "Pasted comments"), ("restored", "ada", "")]


def test_withdrawal_needs_a_form_deletes_the_answers_and_keeps_the_pay():
    study = make_study(
        raters_per_item=1, pay={"reward": "2"}, quality={"questions": [{"text": "Job?"}]}
    )
    rater = Visitor(study, "ann").post({"consent": "yes"}).post({"q0": "cook"})
    rater.post({"start": "yes"}).answer()
    link = rater.page.select_one(".withdraw a")["href"]
    assert "Withdraw from this study?" in rater.client.get(link + "=yes").text
    assert exported(study)
    assert rater.post({"withdraw": "yes"}).open().heading == "You have withdrawn"
    assert exported(study, "all-ratings") == exported(study, "background") == []
    assert exported(study, "pay")[0]["total"] == "0.20"
    assert set(study.items.values_list("taken", "answers")) == {(0, 0)}


@pytest.mark.django_db(transaction=True)
def test_erasure_leaves_the_id_in_no_table_or_waiting_file(job_db):
    study = make_study()
    for name in ("annabel", "bob"):
        Visitor(study, name).begin().finish()
    decide(study, "annabel", "exclude", by="ada", reason="annabel asked")
    waiting = start_export(study, "raters").file
    decide(study, "annabel", "erase", by="ada")
    assert "annabel" not in str([exported(study, table) for table in Table.values])
    assert not waiting.storage.exists(waiting.name) and not Job.objects.get().file
    assert names(tasks_with_excluded(study)) == ["bob"]


ACTIONS = ["answer"] * 4 + ["exclude", "restore", "erase", "expire", "closed", "open"]


class TestAnyHistory(TestCase):
    @settings(max_examples=15)
    @given(st.lists(st.tuples(st.sampled_from(ACTIONS), st.sampled_from("abcd")), min_size=15))
    def test_the_first_answers_of_those_not_excluded_count(self, history):
        study = make_study(outputs_csv(2, "xy"), raters_per_item=2, criteria=[{"name": "c"}])
        raters = {name: Visitor(study, name).begin() for name in "abcd"}
        for action, name in [*history, ("open", "")]:
            if action == "answer":
                raters[name].answer() if raters[name].texts else raters[name].open()
            elif action == "expire":
                let_leases_run_out(study)
            elif action in ("closed", "open"):
                update_study(study, state=action)
            elif study.raters.filter(participant=name).exists():
                decide(study, name, action, by="ada")
        for item in study.items.all():
            answers = list(item.tasks.filter(state="answered").order_by("answered_at"))
            kept = [task for task in answers if not task.rater.excluded]
            assert set(counted_tasks(study).filter(item=item)) == set(kept[:2])
            assert set(tasks_with_excluded(study).filter(item=item)) == set(answers[:2])
            held = item.tasks.filter(state="held").count()
            assert (item.answers, item.taken) == (len(kept), len(kept) + held)
