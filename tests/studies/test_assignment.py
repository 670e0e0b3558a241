"""Who gets which item, and which answers count."""

from collections import Counter

import pytest
from django.db import transaction
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from metaeval.errors import InputError
from metaeval.studies.editing import update_study
from metaeval.studies.progress import study_progress
from tests.raters import Visitor, add_outputs, exported, let_leases_run_out, make_study, outputs_csv
from tests.threads import at_once

pytestmark = pytest.mark.django_db


def raters_by_item(study):
    return Counter(item for item, _ in {(row["item"], row["rater"]) for row in exported(study)})


def test_an_abandoned_place_returns_after_its_lease():
    study = make_study(outputs_csv(6), raters_per_item=2)
    Visitor(study, "leaver").begin().answer().answer()
    Visitor(study, "bob").begin().finish()
    cyd = Visitor(study, "cyd").begin().finish()
    assert sorted(raters_by_item(study).values()) == [1, 2, 2, 2, 2, 2]
    let_leases_run_out(study)
    Visitor(study, "dee").begin().finish()
    assert list(raters_by_item(study).values()) == [2] * 6
    assert cyd.code


@pytest.mark.parametrize("layout", ["grid", "criterion"])
def test_a_late_answer_is_kept_and_credited_but_never_counts_beyond_the_number(layout):
    study = make_study(outputs_csv(1), raters_per_item=1, layout=layout)
    late = Visitor(study, "late").begin()
    let_leases_run_out(study)
    Visitor(study, "prompt").begin().finish(4)
    assert late.open().finish(2).code
    assert {(row["rater"], row["score"]) for row in exported(study)} == {("prompt", "4")}
    statuses = Counter((row["rater"], row["status"]) for row in exported(study, "all-ratings"))
    assert statuses == {("prompt", "counted"): 12, ("late", "surplus"): 12}
    assert study_progress(study).uncounted_answers == 1

    update_study(study, state="closed")
    with pytest.raises(InputError, match="closed study's results"):
        update_study(study, raters_per_item=2)
    update_study(study, raters_per_item=2, state="open")
    assert raters_by_item(study) == {"key0": 2}
    assert Visitor(study, "newcomer").heading == "This study is full"


def test_a_rater_who_gets_an_abandoned_item_back_goes_on_where_they_stopped():
    study = make_study(outputs_csv(1), raters_per_item=1, layout="output")
    ann = Visitor(study, "ann").begin().answer()
    second = ann.texts
    let_leases_run_out(study)
    Visitor(study, "passer-by")
    assert ann.open().texts == second
    assert ann.finish().code
    assert raters_by_item(study) == {"key0": 1}


def test_the_number_of_raters_cannot_drop_below_what_was_handed_out():
    study = make_study(outputs_csv(1))
    Visitor(study, "ann").begin().answer()
    Visitor(study, "bob").begin()
    with pytest.raises(InputError, match="cannot be lowered"):
        update_study(study, raters_per_item=1)
    assert update_study(study, raters_per_item=2).raters_per_item == 2


ACTS = ["answer"] * 5 + [
    "reload",
    "resend",
    "expire",
    "raise",
    "add",
    "paused",
    "closed",
    "open",
    "open",
]


@given(st.lists(st.tuples(st.sampled_from(ACTS), st.integers(0, 4)), min_size=10, max_size=40))
@settings(max_examples=25, phases=[Phase.generate])  # shrinking whole studies takes minutes
def test_any_history_ends_with_exact_counts_and_no_lost_answer(history):
    with transaction.atomic():
        study = make_study(outputs_csv(2), raters_per_item=1, items_per_rater=3)
        raters = [Visitor(study, f"r{n}").post({"consent": "yes"}) for n in range(5)]
        sent = {}
        for step, (act, who) in enumerate(history):
            rater = raters[who]
            if act == "answer" and rater.texts:
                sent[rater.link, rater.texts[0].split()[1]] = form = rater.filled()
                rater.last_form = form
                rater.post(form)
            elif act == "resend" and hasattr(rater, "last_form"):
                rater.post(rater.last_form)
            elif act == "expire":
                let_leases_run_out(study)
            elif act == "raise":
                study = update_study(study, raters_per_item=min(study.raters_per_item + 1, 3))
            elif act == "add":
                add_outputs(study, outputs_csv(1, first=10 + step))
            elif act in ("paused", "closed", "open"):
                study = update_study(study, state=act)
            else:
                rater.post({"start": "yes"})
            assert max(raters_by_item(study).values(), default=0) <= study.raters_per_item
        assert len(exported(study, "all-ratings")) == 12 * len(sent)

        study = update_study(study, state="open", items_per_rater=100)
        let_leases_run_out(study)
        for name in "xyz":
            if (newcomer := Visitor(study, name)).page.form:
                newcomer.begin().finish()
        assert list(raters_by_item(study).values()) == [study.raters_per_item] * study.items.count()
        transaction.set_rollback(True)


@pytest.mark.django_db(transaction=True)
def test_simultaneous_claims_grant_each_place_once():
    study = make_study(outputs_csv(10), raters_per_item=2)
    raters = [Visitor(study, f"r{n}").post({"consent": "yes"}) for n in range(30)]
    at_once(lambda rater: rater.post({"start": "yes"}), raters)
    granted = Counter(rater.texts[0].split()[1] for rater in raters if rater.texts)
    assert list(granted.values()) == [2] * 10


@pytest.mark.django_db(transaction=True)
def test_the_same_form_from_many_tabs_at_once_is_stored_once():
    study = make_study()
    form = Visitor(study, "ann").begin().filled()
    tabs = [Visitor(study, "ann") for _ in range(8)]
    at_once(lambda tab: tab.post(form), tabs)
    assert len(exported(study, "all-ratings")) == 12
    assert len({tab.html for tab in tabs}) == 1


@pytest.mark.django_db(transaction=True)
def test_raters_go_on_during_an_import_and_an_export():
    study = make_study(outputs_csv(50), items_per_rater=10)

    def work(role):
        if role == "import":
            return add_outputs(study, outputs_csv(5000, first=50))
        if role == "export":
            return [exported(study) for _ in range(10)]
        return Visitor(study, role).begin().finish()

    at_once(work, ["import", "export", *(f"r{n}" for n in range(20))])
    assert (study.items.count(), len(exported(study))) == (5050, 20 * 10 * 12)
