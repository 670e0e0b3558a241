from datetime import timedelta
from decimal import Decimal

import pytest
from django.db.models import F

from metaeval.errors import InputError
from metaeval.studies.editing import update_study
from metaeval.studies.pay import mark_bonuses_paid, pay_list
from tests.raters import Visitor, make_study, outputs_csv

pytestmark = pytest.mark.django_db


def let_pass(study, **time):
    study.raters.update(seen_at=F("seen_at") - timedelta(**time))


@pytest.fixture
def study():
    """Three finished, in 10, 15 and 40 minutes, and one left after one of three items."""
    pay = {"reward": "1", "per_item": "0.05", "fee_percent": "33.3"}
    study = make_study(outputs_csv(6), items_per_rater=3, pay=pay)
    for name, minutes in (("ann", 10), ("bob", 15), ("cy", 40)):
        Visitor(study, name).begin().finish()
        study.raters.filter(participant=name).update(seconds=60 * minutes)
    Visitor(study, "dee").begin().answer()
    let_pass(study, hours=1)
    return study


def test_the_figures_match_a_calculation_by_hand(study):
    owed = pay_list(study)
    # 1.15 in 15 minutes is 4.60 an hour; 6.00 an hour would be 1.50.
    assert (owed.median_minutes, owed.hourly_rate, owed.top_up) == (
        15,
        Decimal("4.60"),
        Decimal("0.35"),
    )
    lines = [(line.standing, str(line.reward), str(line.bonus)) for line in owed.lines]
    assert lines == [("pay", "1.00", "0.50")] * 3 + [("part", "0.00", "0.39")]
    assert owed.cost_so_far == Decimal("6.52")  # 4.89 and the fee
    # 20 of 30 answers are missing: 7 raters at 1.35, and 20 items at 0.05.
    assert (owed.raters_to_finish, owed.cost_to_finish) == (7, Decimal("13.93"))
    assert pay_list(update_study(study, pay={"minimum_hourly": "4.60"})).top_up == 0


def test_bonuses_are_in_prolifics_format_and_are_listed_once(study, researcher):
    def bonuses():
        return researcher.post(f"/studies/{study.pk}/export/bonuses/").content

    assert bonuses() == b"ann,0.50\r\nbob,0.50\r\ncy,0.50\r\ndee,0.39\r\n"
    first = pay_list(study).confirmation
    assert mark_bonuses_paid(study, first, by="ada") == Decimal("1.89")
    update_study(study, pay={"minimum_hourly": "8"})
    with pytest.raises(InputError, match="have changed"):
        mark_bonuses_paid(study, first, by="ada")
    assert bonuses() == b"ann,0.50\r\nbob,0.50\r\ncy,0.50\r\n"


def test_the_list_says_when_a_share_was_paid_to_one_who_then_finished(study):
    mark_bonuses_paid(study, pay_list(study).confirmation, by="ada")
    Visitor(study, "dee").finish()
    dee = pay_list(update_study(study, pay={"minimum_hourly": "0"})).lines[-1]
    assert (dee.bonus_due, dee.note) == (0, "They have already had 0.24 more than this bonus.")


def test_a_platform_is_not_asked_to_pay_those_who_came_another_way(study, public):
    owed = pay_list(update_study(study, recruitment={"platform": "prolific"}))
    assert ({line.standing for line in owed.lines}, owed.bonuses_due) == ({"review"}, 0)


def test_active_time_leaves_out_absences():
    study = make_study()
    rater = Visitor(study, "ann").begin()
    for seconds, step in (
        (90, rater.answer),
        (5000, rater.open),
        (30, rater.answer),
        (5000, rater.answer),
    ):
        let_pass(study, seconds=seconds)
        step()
    assert study.raters.get().seconds == pytest.approx(90 + 30 + 600, abs=10)


@pytest.mark.parametrize(
    "pay",
    [{"reward": "-1"}, {"reward": "1.005"}, {"reward": "NaN"}, {"rewrd": 1}, {"currency": "£"}, []],
)
def test_bad_rates_are_refused(pay):
    with pytest.raises(InputError):
        update_study(make_study(), pay=pay)
