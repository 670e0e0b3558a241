"""Questions, practice, qualification, checks, flags and rules."""

import io
import re
from datetime import timedelta

import pytest
from django.db.models import F
from django.utils import timezone

from metaeval.errors import InputError
from metaeval.studies.editing import update_study
from metaeval.studies.exporting import write_table
from metaeval.studies.membership import decide
from metaeval.studies.methods import facts_of
from metaeval.studies.progress import study_progress
from metaeval.studies.quality.assessment import assess
from metaeval.studies.quality.control_tables import giveaways
from metaeval.studies.quality.findings import agreement_warning, needs_assessment
from metaeval.studies.quality.setup import use_metaphor_controls
from tests.raters import Visitor, add_controls, exported, make_study, outputs_csv

pytestmark = pytest.mark.django_db

HEADER = "kind,item,text,criterion,lowest,highest,feedback,verb\n"
CHECKS = HEADER + (
    "instruction,a,Give this 2.,,2,2,,melt\ninstruction,a,Ice melts.\ninstruction,a,Hope melts.\n"
    "gold,g,Wax melts.,meta-v,1,2,,melt\ngold,g,Snow melts.\ngold,g,Time melts.\ngold,g,Spare.\n"
)


def take_seconds(study, seconds):
    study.tasks.update(started_at=F("answered_at") - timedelta(seconds=seconds))


def test_background_questions_are_required_and_screen_for_good():
    language = {"text": "Language?", "choices": ["English", "Other"], "accepted": ["English"]}
    study = make_study(quality={"questions": [language, {"text": "Job?"}]})
    ann, bob = (Visitor(study, name).begin() for name in ("ann", "bob"))
    assert ann.post({"task": "1"}).heading == "About you"
    assert "every question" in ann.post({"background": "y", "q0": 7, "q1": "=cook"}).text
    assert ann.post({"q0": 0, "q1": "=cook"}).post({"start": "yes"}).finish().code
    bob.post({"q0": 1, "q1": "x"})
    for retry in ({"consent": "no"}, {"q0": 0, "q1": "x"}, {"start": "yes"}):
        assert (bob.post(retry).heading, bob.code) == ("This study is not for you", None)
    assert [list(row.values()) for row in exported(study, "background")] == [
        ["ann", "", "English", "'=cook"],
        ["bob", "screened out", "Other", "x"],
    ]
    assert facts_of(study).questions[0].answers == {"English": 1, "Other": 0}


def test_practice_gives_feedback_and_qualification_two_tries():
    study = make_study()
    rows = (
        "qualification,q,Wax melts.,meta-v,1,2\npractice,p,Fear melts.,meta-v,4,5,No heat here.\n"
    )
    add_controls(study, HEADER + rows)
    ann, bob = Visitor(study, "ann").begin(), Visitor(study, "bob").begin()
    assert (ann.heading, "No heat" in ann.html) == ("Practice item", False)
    assert "you gave 1, but we expect 4 to 5. No heat here." in " ".join(ann.answer(1).text.split())
    wrong = ann.post({"start": "yes"}).filled(5)
    assert "try once more" in ann.post(wrong).post(wrong).text  # a double click is one try
    assert ann.answer(2).heading == "Item 1 of up to 10"
    assert bob.answer().post({"start": "yes"}).answer(5).answer(4).heading == "You did not qualify"
    assert bob.open().heading == "You did not qualify"
    assert (exported(study, "all-ratings"), study.tasks.exclude(item=None).count()) == ([], 1)


@pytest.mark.parametrize("layout", ["grid", "output", "criterion"])
def test_checks_are_judged_on_the_server_and_left_out_of_the_results(layout):
    study = make_study(layout=layout, items_per_rater=2)
    add_controls(study, CHECKS)
    for name, score in (("ann", 2), ("bob", 1), ("cy", 5)):
        assert "You rated 4 items" in Visitor(study, name).begin().finish(score).text
    records = [(row["failed_attention"], row["failed_gold"]) for row in exported(study, "raters")]
    assert records == [("0", "0"), ("1", "0"), ("1", "1")]
    assert len(exported(study, "all-ratings")) == study_progress(study).ratings == 3 * 2 * 12


def test_checks_look_like_items_and_fall_at_different_places():
    study = make_study(outputs_csv(6), raters_per_item=12, items_per_rater=1000)
    add_controls(study, CHECKS)
    places, skeletons = set(), set()
    for name in range(12):
        rater = Visitor(study, name).begin()
        for number in range(1, 9):
            assert rater.heading == f"Item {number} of up to 1002"
            places |= {number} if "Give this 2." in rater.texts else set()
            skeletons.add(re.sub(r'(<p class="text"[^>]*>).*|/r/[^"]+|\d+(\.0)?', "", rater.html))
            rater.answer()
        assert rater.code
    assert (len(skeletons), giveaways(study)) == (1, [])
    assert len(places) > 2


@pytest.mark.parametrize(
    "item, check",
    [
        ("text {} melts , slowly .", "well , give this 2 ."),
        ("Text {} melts", "Well, give this 2"),
        ("Text {} melts.", "Well, give this 2."),
    ],
)
def test_a_check_takes_the_habits_that_all_systems_share(item, check):
    rows = [f'k,{system},"{item.format(system)}"' for system in range(3)]
    study = make_study("\n".join(["item,system,text", *rows]))
    add_controls(study, HEADER + 'instruction,a,"Well, give this 2.",,2,2\n')
    assert Visitor(study, "ann").begin().answer().texts == [check]


def test_a_nonsense_check_has_no_midpoint_and_either_disagreement_passes():
    study = make_study(items_per_rater=1, quality={"cannot_judge": True})
    add_controls(study, HEADER + "nonsense,n,I live on the Sun.\n")
    for score in (1, 2, 3):
        rater = Visitor(study, score).begin().answer()
        assert [radio["value"] for radio in rater.page.select("[type=radio]")] == list("1234")
        assert rater.answer(score).code
    assert [row["failed_attention"] for row in exported(study, "raters")] == ["0", "0", "1"]


def test_the_ready_made_items_fit_take_the_common_form_and_survive_a_download():
    study = make_study(outputs_csv(9, "abcdefg"))
    study.batches.update(fixes=["lower"])
    use_metaphor_controls(study)
    study.refresh_from_db()
    facts = facts_of(study)
    assert (facts.practice_items, facts.qualification_items, facts.attention_checks) == (2, 1, 1)
    assert giveaways(study) == []
    rater = Visitor(study, "ann").post({"consent": "yes"})
    before, text = exported(study, "checks"), io.StringIO()
    write_table(study, "checks", text)
    add_controls(study, text.getvalue())
    assert exported(study, "checks") == before
    rater.open().post({"consent": "yes"}).post({"q0": 0}).post({"start": "yes"})
    assert "he swallowed his pride and asked for help." in rater.texts
    study.raters.all().delete()
    with pytest.raises(InputError, match="needs the criterion 'meta-v'"):
        update_study(study, criteria=[{"name": "fluency"}])


@pytest.mark.parametrize(
    "rows, message",
    [
        ("golden,g,T.,,1,2", "Row 2: the kind 'golden'"),
        ("gold,g,,,1,2", "Row 2: the text is empty"),
        ("gold,g,T.,style,1,2", "Row 2: the study has no criterion 'style'"),
        ("gold,g,T.,,1.5,2", "Row 2: the lowest accepted score must be a whole number"),
        ("gold,g,T.,,3,2", "Row 2: the lowest accepted score, 3, is above"),
        ("gold,g,T.,,1,2\ngold,g,T.,,1,3", "Row 3: an earlier row accepts other scores"),
        ("gold,g,T.,,1,2\npractice,g,U.", "Row 3: an earlier row gives the item 'g' another kind"),
        ("gold,g,T.,,4,7", "accepts scores that 'readability' lacks"),
        ("gold,g,T.", "has no accepted scores"),
        ("", "no rows"),
    ],
)
def test_a_bad_table_of_checks_names_the_fault_and_changes_nothing(rows, message):
    study = make_study()
    add_controls(study, CHECKS)
    with pytest.raises(InputError, match=message):
        add_controls(study, HEADER + rows)
    assert study.controls.count() == 2


@pytest.mark.parametrize("layout", ["grid", "output", "criterion"])
def test_cannot_judge_is_missing_and_a_comment_is_kept(layout):
    options = {"cannot_judge": True, "comment_box": True}
    study = make_study(outputs_csv(1), layout=layout, quality=options)
    rater = Visitor(study, "ann").begin()
    while rater.texts:
        comment = {"comment": "Odd\r\ntext\0"} if rater.page.textarea else {}
        rater.post(rater.filled(lambda _, at: 4 if at else "none") | comment)
    assert [row["score"] for row in exported(study)] == ["4"] * 9
    assert study_progress(study).ratings == 9
    missing = [row for row in exported(study, "all-ratings") if row["status"] == "cannot judge"]
    assert [(row["criterion"], row["score"]) for row in missing] == [("readability", "")] * 3
    assert exported(study, "comments") == [{"item": "key0", "rater": "ann", "comment": "Odd\ntext"}]
    assert assess(study).raters
    assert "12 scores missing" in Visitor(make_study(name="b"), "a").begin().answer("none").text


def test_a_fast_constant_rater_is_flagged_a_slow_one_is_not_and_nobody_is_excluded(researcher):
    study = make_study(outputs_csv(1, "abcde"))
    Visitor(study, "bot").begin().finish(3)
    Visitor(study, "slow").begin().finish(lambda text, at: (int(text.split()[4]) + at) % 5 + 1)
    take_seconds(study, 400)
    study.tasks.filter(rater__participant="bot").update(
        started_at=F("answered_at") - timedelta(seconds=10)
    )
    assert needs_assessment(study)
    assess(study)
    assert not needs_assessment(study)
    bot, slow = researcher.get(f"/api/studies/{study.pk}/raters/").json()["results"]
    assert (set(bot["flags"]), slow["flags"], bot["excluded"]) == (
        {"rushing", "straight-lining"},
        {},
        False,
    )
    assert "They took 0.5 s a score" in researcher.get(f"/studies/{study.pk}/raters/").text


def test_rules_are_fixed_before_launch_and_spare_a_restored_rater():
    study = make_study(state="draft", exclusion={"failed_attention": 2})
    add_controls(study, CHECKS)
    with pytest.raises(InputError, match="needs 2 of them, but each rater gets 1"):
        update_study(study, state="open")
    update_study(study, exclusion={"failed_attention": 1}, primary_system="sysbeta", state="open")
    for change in ({"exclusion": {"min_seconds": 3}}, {"primary_criterion": "meta-v"}):
        with pytest.raises(InputError, match="after launch"):
            update_study(study, **change)
    with pytest.raises(InputError, match="needs 1 of them, but each rater gets 0"):
        update_study(study, quality={"checks_per_rater": 0})
    assert Visitor(study, "ann").begin().finish(5).code
    assert (exported(study), exported(study, "pay")[0]["standing"]) == ([], "pay")
    decide(study, "ann", "restore", by="ada")
    assess(study)
    assert len(exported(study)) == 36


def test_rules_reach_a_rater_who_left():
    study = make_study(exclusion={"min_seconds": 20})
    Visitor(study, "ann").begin().answer()
    assess(study)
    assert exported(study) and not needs_assessment(study)
    study.raters.update(seen_at=timezone.now() - timedelta(minutes=30))
    assert needs_assessment(study)
    assess(study)
    assert exported(study) == []


@pytest.mark.parametrize("careless", [True, False])
def test_a_running_study_warns_when_agreement_is_near_zero(researcher, careless):
    study = make_study(outputs_csv(20, "abcde"), criteria=[{"name": "fluency"}])
    for name in range(4):  # 40% of the budget
        shift = name * careless  # so no two give an output the same score
        rater = Visitor(study, name).begin()
        rater.finish(lambda text, _, shift=shift: (int(text.split()[4]) + shift) % 5 + 1)
    assess(study)
    assert bool(agreement_warning(study)) == careless
    assert ("near zero on fluency" in researcher.get(f"/studies/{study.pk}/").text) == careless
