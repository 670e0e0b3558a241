"""One rater's way through the pages."""

import pytest

from metaeval.studies.editing import update_study
from metaeval.studies.models import Rater, Task
from metaeval.studies.progress import study_progress
from tests.raters import (
    SYSTEMS,
    Visitor,
    add_outputs,
    exported,
    make_study,
    outputs_csv,
    score_of_kind,
)

pytestmark = pytest.mark.django_db

CRITERIA = ["readability", "creativity", "meta-v", "meta-s"]


@pytest.mark.parametrize("layout, screens", [("grid", 1), ("output", 3), ("criterion", 4)])
def test_each_score_reaches_its_system_and_criterion_before_the_code_shows(layout, screens):
    study = make_study(layout=layout, items_per_rater=2)
    rater = Visitor(study, "ann").begin()
    for _ in range(2 * screens):
        assert Rater.objects.get().code not in rater.html
        rater.answer(score_of_kind)
    assert rater.code == Rater.objects.get().code
    rows = exported(study)
    assert len(rows) == 2 * 3 * 4
    for row in rows:
        kind = SYSTEMS.index(row["system"]) + 1
        assert int(row["score"]) == (kind + CRITERIA.index(row["criterion"])) % 5 + 1


def test_nothing_is_stored_or_reserved_before_consent():
    rater = Visitor(make_study(), "ann")
    assert "voluntary" in rater.text
    assert "voluntary" in rater.post({"start": "yes"}).text
    assert rater.post({"consent": "no"}).heading == "You chose not to take part"
    assert (Rater.objects.count(), Task.objects.count()) == (0, 0)


def test_consent_can_be_taken_back_before_the_first_item():
    rater = Visitor(make_study(), "ann").post({"consent": "yes"}).post({"consent": "no"})
    assert (rater.heading, Rater.objects.count()) == ("You chose not to take part", 0)


@pytest.mark.parametrize("scale, keys", [((0, 9), True), ((1, 10), False), ((-2, 2), False)])
def test_digit_keys_are_off_where_one_key_cannot_say_a_score(scale, keys):
    study = make_study(criteria=[{"name": "a", "lowest": scale[0], "highest": scale[1]}])
    assert Visitor(study, "ann").begin().page.form.has_attr("data-digit-keys") == keys


def test_no_name_of_a_system_item_or_study_reaches_the_browser():
    rater = Visitor(make_study(name="sysalpha-against-the-rest"), "ann")
    pages = [rater.html, rater.post({"consent": "yes"}).html, rater.post({"start": "y"}).html]
    pages += [rater.post(rater.filled(0)).html, rater.finish().html]
    assert not [name for name in (*SYSTEMS, "key0", "key1", "key2") if name in "".join(pages)]


def test_order_differs_between_raters_is_recorded_and_survives_a_reload():
    study = make_study(outputs_csv(1, "abcdefg"), raters_per_item=8)
    seen = {}
    for name in "stuvwxyz":
        rater = Visitor(study, name).begin()
        seen[name] = rater.texts
        assert rater.open().texts == seen[name]
        rater.answer()
    assert len(set(map(tuple, seen.values()))) > 4
    for row in exported(study):
        shown = seen[row["rater"]][int(row["position"]) - 1]
        assert shown == f"Text 0 of kind {'abcdefg'.index(row['system']) + 1} melts."


def test_identical_outputs_show_once_and_count_for_each_system():
    study = make_study("item,system,text\n1,a,Same .\n1,b,Same.\n1,c,Other.\n")
    rater = Visitor(study, "ann").begin()
    assert sorted(rater.texts) == ["Other.", "Same."]
    rater.answer(lambda text, _: 5 if text == "Same." else 1)
    rows = {(row["system"], row["score"], row["output"]) for row in exported(study)}
    assert rows == {("a", "5", "1#1"), ("b", "5", "1#1"), ("c", "1", "1#2")}
    assert study_progress(study).ratings == 2 * 4


@pytest.mark.parametrize("bad", ["", "6", "2.5", "٣", "x"])
def test_an_incomplete_form_comes_back_with_its_answers(bad):
    study = make_study()
    rater = Visitor(study, "ann").begin()
    texts, form = rater.texts, rater.filled(score_of_kind)
    rater.post(form | {"s1_2": bad})
    checked = {radio["name"]: int(radio["value"]) for radio in rater.page.select("[checked]")}
    assert checked == {name: v for name, v in form.items() if "_" in name and name != "s1_2"}
    assert [cell.input["name"] for cell in rater.page.select(".missing")] == ["s1_2"]
    assert (rater.texts, exported(study, "all-ratings")) == (texts, [])


@pytest.mark.parametrize("layout", ["grid", "output"])
def test_a_repeated_or_stale_submit_changes_nothing(layout):
    study = make_study(layout=layout)
    rater = Visitor(study, "ann").begin()
    form, stale = rater.filled(5), rater.filled(2)
    following = rater.post(form).html
    stored = exported(study, "all-ratings")
    assert rater.post(form).html == following
    assert "first answer stands" in rater.post(stale).text
    assert exported(study, "all-ratings") == stored
    assert {row["score"] for row in stored} == {"5"}


def test_reopening_the_link_resumes_and_later_shows_the_same_code():
    study = make_study(outputs_csv(12))
    rater = Visitor(study, "ann").begin().answer().answer().answer()
    again = Visitor(study, "%20Ann")
    assert (again.heading, again.texts) == ("Item 4 of up to 10", rater.texts)
    assert again.finish().code == Visitor(study, "ann").code == Rater.objects.get().code


def test_a_rater_cannot_answer_for_another(client):
    study = make_study()
    ann, bob = Visitor(study, "ann").begin(), Visitor(study, "bob").begin()
    assert "not stored" in bob.post(ann.filled()).text
    assert client.post(ann.action[:-3] + "/", ann.filled()).status_code == 404
    other = make_study(name="other")
    assert client.get(ann.action.replace(study.key, other.key)).status_code == 404
    assert exported(study) == []


@pytest.mark.parametrize(
    "change", [{"task": "x"}, {"task": "9" * 30}, {"task": "²"}, {"screen": "-1"}]
)
def test_a_garbled_form_stores_nothing_and_says_so(change):
    study = make_study()
    rater = Visitor(study, "ann").begin()
    assert "not stored" in rater.post(rater.filled() | change).text
    assert exported(study) == []


@pytest.mark.parametrize(
    "participant",
    ["", "ID", "<id>", "YOUR_ID", "undefined", "{{%25PROLIFIC_PID%25}}", "a%00", "a" * 201],
)
def test_a_link_without_a_usable_id_asks_for_one(participant):
    assert "no participant ID" in Visitor(make_study(), participant).text


def test_each_reason_to_stop_has_its_own_words():
    study = make_study(outputs_csv(2), state="draft", raters_per_item=1, items_per_rater=1)
    assert Visitor(study, "x").heading == "This study is not open yet"
    update_study(study, state="open")
    assert "all that we ask of one person" in Visitor(study, "ann").begin().answer().text
    update_study(study, items_per_rater=5)
    bob = Visitor(study, "bob").begin()
    assert Visitor(study, "x").heading == "This study is full for now"
    assert "no more are left for you" in bob.answer().text
    assert Visitor(study, "x").heading == "This study is full"
    for state in ("paused", "closed"):
        update_study(study, state=state)
        assert Visitor(study, "x").heading == f"This study is {state}"
        assert bob.open().code


def test_an_answer_sent_during_a_pause_counts():
    study = make_study()
    rater = Visitor(study, "ann").begin()
    update_study(study, state="paused")
    assert (rater.answer().heading, rater.code) == ("This study is paused", None)
    assert len(exported(study)) == 12
    update_study(study, state="open")
    assert rater.open().heading == "Item 2 of up to 10"


def test_an_answer_sent_after_the_close_is_credited_and_counts_only_on_reopening():
    study = make_study()
    rater = Visitor(study, "ann").begin()
    update_study(study, state="closed")
    assert rater.answer().code
    assert exported(study) == []
    assert {row["status"] for row in exported(study, "all-ratings")} == {"after close"}
    update_study(study, state="open")
    assert len(exported(study)) == 12


def test_a_finished_rater_keeps_their_code_and_gets_items_added_later():
    study = make_study(outputs_csv(1))
    rater = Visitor(study, "ann").begin().finish()
    code = rater.code
    add_outputs(study, outputs_csv(1, first=7))
    assert rater.open().texts[0].startswith("Text 7")
    assert code in rater.text


def test_users_text_stays_text():
    hostile = "<script>alert(1)</script>"
    study = make_study(
        f"item,system,text,prompt,verb\n1,a,{hostile},{hostile},{hostile}\n",
        **dict.fromkeys(["title", "consent", "instructions"], hostile),
        criteria=[
            {"name": hostile, "question": hostile, "guidance": hostile, "labels": {"1": hostile}}
        ],
    )
    rater = Visitor(study, "x" + hostile)
    assert "<script>" not in rater.html + rater.begin().html
    assert rater.texts == [hostile]


def test_a_submit_and_the_next_task_take_a_fixed_number_of_queries(django_assert_max_num_queries):
    rater = Visitor(make_study(outputs_csv(200)), "ann").begin()
    with django_assert_max_num_queries(13):
        rater.answer()
