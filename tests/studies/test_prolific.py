"""Against a fake of Prolific's API. No live service is called."""

import random
from collections import Counter
from datetime import timedelta
from decimal import Decimal

import pytest
from django.apps import apps
from django.core import serializers
from django.utils import timezone

from metaeval.errors import InputError
from metaeval.jobs.models import Job
from metaeval.studies import schedule
from metaeval.studies.editing import delete_study, update_study
from metaeval.studies.exporting import Table
from metaeval.studies.membership import decide
from metaeval.studies.methods import facts_of
from metaeval.studies.models import ProlificStudy
from metaeval.studies.platforms import prolific_client
from metaeval.studies.prolific.connection import connect, create_draft
from metaeval.studies.prolific.spending import confirm, make_offer
from metaeval.studies.prolific.syncing import sync
from metaeval.studies.quality.assessment import assess
from tests.fake_prolific import PARTICIPANTS_IP, STUDY_ID, TOKEN
from tests.raters import PUBLIC_URL, Visitor, add_controls, exported, make_study, outputs_csv

pytestmark = pytest.mark.django_db

LANGUAGE = {"text": "First language?", "choices": ["English", "Other"], "accepted": ["English"]}


def drafted(table=None, **fields):
    crowd = {"recruitment": {"platform": "prolific"}, "pay": {"reward": "1.50"}}
    study = make_study(table, state="draft", **crowd | fields)
    connect(study, TOKEN)
    return study


def spend(study, action, **options):
    offer = make_offer(study, action, **options)
    return confirm(study, action, offer.confirmation, by="ada", **options)


def published(table=None, **fields):
    study = drafted(table, **fields)
    create_draft(study, 20)
    spend(study, "publish")
    study.refresh_from_db()
    return study


def finish(study, prolific, name):
    prolific.come_back(name, Visitor(study, **prolific.accept(name)).begin().finish().way_back)


def test_the_draft_has_the_link_four_codes_and_the_reward_in_cents(prolific):
    study = drafted(outputs_csv(20), instructions="Is 1 < 2?")
    create_draft(study)
    draft = prolific.study
    assert draft["external_study_url"] == (
        f"{PUBLIC_URL}/r/{study.key}/?PROLIFIC_PID={{{{%PROLIFIC_PID%}}}}"
        "&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}"
    )
    assert (draft["reward"], draft["total_available_places"]) == (150, 11)  # one is spare
    assert (draft["status"], draft["description"]) == ("UNPUBLISHED", "<p>Is 1 &lt; 2?</p>")
    actions = [code["actions"][0]["action"] for code in draft["completion_codes"]]
    assert actions == ["MANUALLY_REVIEW", *["REQUEST_RETURN"] * 3]
    with pytest.raises(InputError, match="already has its twin"):
        create_draft(study)


def test_each_ending_has_its_own_code_and_link(prolific):
    study = published(raters_per_item=1, quality={"questions": [LANGUAGE]})

    def arrive(name):
        return Visitor(study, **prolific.accept(name))

    english = arrive("c").post({"consent": "yes"}).post({"q0": 0})
    endings = {
        "no consent": arrive("a").post({"consent": "no"}),
        "screened out": arrive("b").post({"consent": "yes"}).post({"q0": 1}),
        "completed": english.post({"start": "yes"}).finish(),
        "no work left": arrive("d"),
    }
    assert {ending: rater.code for ending, rater in endings.items()} == study.recruitment.codes
    assert all(rater.way_back.endswith(f"?cc={rater.code}") for rater in endings.values())


def test_arriving_ids_are_checked(prolific):
    study = published()
    ann, bob, elsewhere = map(prolific.accept, ("ann", "bob", "cy"))
    prolific.submission_of("cy")["of"] = "another-study"
    assert Visitor(study, **ann).begin().texts
    strangers = [
        ann | {"SESSION_ID": bob["SESSION_ID"]},
        ann | {"SESSION_ID": "f" * 24},
        ann | {"SESSION_ID": "../studies"},
        {"PROLIFIC_PID": "ann"},
        {"participant": "dan"},
        elsewhere,
    ]
    for parameters in strangers:
        assert Visitor(study, **parameters).heading == "Please start from Prolific"


def test_an_outage_lets_newcomers_in_and_the_next_sync_checks_them(prolific):
    study = published()
    prolific.faults += [("GET", "submissions/", 503)] * 2
    Visitor(study, **prolific.accept("ann")).begin().answer()
    forger = Visitor(study, PROLIFIC_PID="eve", SESSION_ID="f" * 24).begin().answer()
    sync(study)
    assert (forger.answer().heading, forger.code) == ("Your submission has ended", None)
    flags = [(row["excluded"], row["flags"]) for row in exported(study, "raters")]
    assert flags == [("0", ""), ("0", "Their platform lists no submission of theirs.")]
    assert exported(study, "pay")[1]["total"] == "0.00"


@pytest.mark.parametrize("status", ["RETURNED", "TIMED-OUT"])
@pytest.mark.parametrize("rules, answers", [({}, 1), ({"returned": True}, 0)])
def test_a_sync_frees_ended_tasks_and_only_a_rule_excludes(prolific, status, rules, answers):
    study = published(raters_per_item=1, exclusion=rules)
    Visitor(study, **prolific.accept("ann")).begin().answer()
    prolific.set_status("ann", status)
    sync(study)
    assert sum(study.items.values_list("taken", flat=True)) == answers
    assert exported(study, "pay")[0]["total"] == "0.15"
    decide(study, "ann", "exclude", by="ada")
    assert exported(study, "pay")[0]["total"] == "0.15"


def test_a_first_answer_that_comes_after_the_time_out_is_stored_and_paid(prolific):
    study = published()
    slow = Visitor(study, **prolific.accept("ann")).begin()
    prolific.set_status("ann", "TIMED-OUT")
    sync(study)
    assert slow.answer().heading == "Your submission has ended"
    assert (len(exported(study)), exported(study, "pay")[0]["total"]) == (12, "0.15")


def test_a_new_submission_lets_one_who_had_returned_go_on(prolific):
    study = published()
    Visitor(study, **prolific.accept("ann")).begin().answer()
    prolific.set_status("ann", "RETURNED")
    sync(study)
    assert Visitor(study, **prolific.accept("ann")).heading == "Item 2 of up to 10"


def test_a_sync_does_not_pause_a_study_that_was_published_meanwhile(prolific, monkeypatch):
    study, read = drafted(), prolific_client.Client.study
    create_draft(study)

    def publish_then_read(client):
        update_study(study, state="open")
        prolific.study["status"] = "ACTIVE"
        return read(client)

    monkeypatch.setattr(prolific_client.Client, "study", publish_then_read)
    assert (sync(study).status, prolific.sent("transition")) == ("ACTIVE", [])


def test_a_researchers_restoring_stands_and_a_revived_submission_counts_again(prolific):
    study = published(exclusion={"returned": True})
    for name in ("ann", "bob"):
        Visitor(study, **prolific.accept(name)).begin().answer()
        prolific.set_status(name, "TIMED-OUT")
    sync(study)
    decide(study, "ann", "restore", by="ada")
    prolific.set_status("bob", "AWAITING_REVIEW")
    sync(study)
    assert not study.raters.filter(excluded=True).exists()
    assert [row["standing"] for row in exported(study, "pay")] == ["part", "review"]


def test_one_who_withdraws_is_owed_their_share_and_one_who_was_rejected_nothing(prolific):
    study = published()
    ann = Visitor(study, **prolific.accept("ann")).begin().answer().post({"withdraw": "yes"})
    prolific.come_back("ann", ann.way_back)
    finish(study, prolific, "bob")
    prolific.set_status("bob", "REJECTED")
    sync(study)
    owed = [(row["standing"], row["total"]) for row in exported(study, "pay")]
    assert owed == [("part", "0.15"), ("none", "0.00")]


def test_a_sync_outlasts_rate_limits_a_time_out_and_unknown_statuses(prolific, monkeypatch):
    study = published()
    rater = Visitor(study, **prolific.accept("ann")).begin()
    prolific.set_status("ann", "PROCESSING")
    monkeypatch.setattr(prolific_client, "SECONDS", 1)
    prolific.faults += [("GET", "/submissions/", 429), ("GET", "/submissions/", "hang")]
    assert sync(study).statuses == {"PROCESSING": 1}
    assert rater.finish().code and not prolific.faults


def test_nothing_is_spent_without_a_confirmation_of_that_very_request(prolific):
    study = published()
    finish(study, prolific, "ann")
    stale = make_offer(study, "approve")
    finish(study, prolific, "bob")
    finish(study, prolific, "cy")
    decide(study, "cy", "hold-pay", by="ada")
    for confirmation in ("", stale.confirmation):
        with pytest.raises(InputError, match="nothing was sent"):
            confirm(study, "approve", confirmation, by="ada")
    assert prolific.sent("approve") == []
    assert "2, at 1.50 each. That is 3.00" in spend(study, "approve").summary
    assert [row["standing"] for row in exported(study, "pay")] == ["paid", "paid", "held"]
    once = make_offer(study, "add-places", 3)
    confirm(study, "add-places", once.confirmation, by="ada", places=3)
    with pytest.raises(InputError, match="nothing was sent"):
        confirm(study, "add-places", once.confirmation, by="ada", places=3)
    assert prolific.study["total_available_places"] == 23


@pytest.mark.parametrize(
    "fault, said, offered_again",
    [("hang", "may have gone", False), (503, "may have gone", False), (429, "Nothing was", True)],
)
def test_a_failed_approval_goes_to_a_person(prolific, monkeypatch, fault, said, offered_again):
    study = published()
    finish(study, prolific, "ann")
    monkeypatch.setattr(prolific_client, "SECONDS", 1)
    prolific.faults.append(("POST", "approve", fault))
    with pytest.raises(InputError, match=said):
        spend(study, "approve")
    sync(study)
    assert len(prolific.sent("approve")) == 1
    assert study.raters.get().awaits_approval == offered_again
    study.raters.update(approval_sent_at=timezone.now() - timedelta(hours=1))
    sync(study)
    assert study.raters.get().awaits_approval == (fault != "hang")


def test_a_study_made_on_prolifics_site_must_match_and_gives_its_reward(prolific):
    study = drafted()
    create_draft(study)
    ProlificStudy.objects.all().delete()
    prolific.study["reward"], lost = 175, prolific.study["completion_codes"].pop()
    with pytest.raises(InputError, match=f"lacks the code {lost['code']}"):
        connect(study, TOKEN, STUDY_ID)
    prolific.study["completion_codes"].append(lost)
    with pytest.raises(InputError, match="does not accept the token"):
        connect(study, "another-token", STUDY_ID)
    assert connect(study, TOKEN, STUDY_ID).study.pay.reward == Decimal("1.75")
    with pytest.raises(InputError, match="Prolific holds the reward"):
        update_study(study, pay={"reward": "2"})


def test_the_token_and_ip_addresses_reach_no_page_table_or_row(prolific, researcher, caplog):
    study = published()
    finish(study, prolific, "ann")
    prolific.faults += [("POST", "approve", 400), ("GET", "/submissions/", 403)]
    page = f"/studies/{study.pk}/"
    seen = [researcher.post(f"{page}recruitment/prolific/sync/", follow=True).text]
    assert "[token]" in seen[0]
    with pytest.raises(InputError, match=r"\[token\]"):
        spend(study, "approve")
    seen += [researcher.get(page + tab).text for tab in ("recruitment/", "pay/", "raters/")]
    seen += [researcher.get(f"/api{page}{part}").text for part in ("", "prolific/", "decisions/")]
    seen += [str(exported(study, table)) for table in Table.values] + [caplog.text]
    seen += [serializers.serialize("json", model.objects.all()) for model in apps.get_models()]
    assert not [text for text in seen if TOKEN in text or PARTICIPANTS_IP in text]
    assert "127.0.0.1" not in "".join(seen)  # the raters' own address
    assert study.token_path.stat().st_mode & 0o777 == 0o600
    unused = drafted(name="unused")
    delete_study(unused)
    assert not unused.token_path.exists()


def test_the_default_for_more_places_is_the_shortfall(prolific):
    study = drafted(raters_per_item=2)
    create_draft(study)
    spend(study, "publish")
    finish(study, prolific, "ann")
    with pytest.raises(InputError, match="suffice"):
        make_offer(study, "add-places")
    decide(study, "ann", "exclude", by="ada")
    assert spend(study, "add-places").summary.startswith("Add 1 to the 2 places")


def test_a_sync_is_due_each_minute_but_never_queued_twice(prolific):
    published()
    schedule.start_due_jobs()
    assert not Job.objects.exists()
    ProlificStudy.objects.update(tried_at=timezone.now() - timedelta(seconds=61))
    schedule.start_due_jobs()
    schedule.start_due_jobs()
    assert [job.kind for job in Job.objects.all()] == ["prolific"]


CHECKS = """kind,item,text,lowest,highest
instruction,a,Give this one 2.,2,2
instruction,b,Give this one 4.,4,4
"""


def honestly(text, _):
    return int(text[-2]) if text.startswith("Give") else int(text.split()[4]) + 1


def test_a_crowd_of_100_ends_with_five_raters_an_item_and_a_right_pay_list(prolific):
    """Simulated people, eight at a time. They fill 280 places, at up to 5 items each."""
    study = drafted(
        outputs_csv(56, "ab"),
        items_per_rater=5,
        criteria=[{"name": "fluency"}],
        quality={"questions": [LANGUAGE]},
        exclusion={"failed_attention": 2},
        pay={"reward": "1.50", "screened_out": "0.10"},
    )
    add_controls(study, CHECKS)
    create_draft(study, 100)
    spend(study, "publish")
    odd = {"dropout": 8, "returner": 8, "careless": 10, "foreign": 4, "decliner": 4}
    odd |= {"duplicate": 8, "forgetful": 2, "honest": 36}
    chance = random.Random(6)
    crowd = [f"{kind}{number}" for kind, count in odd.items() for number in range(count)]
    chance.shuffle(crowd)
    crowd += [f"honest{number}" for number in range(36, 56)]  # the last find no work
    assert len(crowd) == 100
    links, done, gone = {name: prolific.accept(name) for name in crowd}, {}, []
    items_of = Counter()

    def take_part(name):
        kind, link = name.rstrip("0123456789"), links[name]
        rater = Visitor(study, **link)
        if not rater.code:
            rater.post({"consent": "no" if kind == "decliner" else "yes"})
        if not rater.code:
            rater.post({"q0": int(kind == "foreign")}).post({"start": "yes"})
        steps = 0
        while rater.texts:
            yield
            if kind in ("dropout", "returner") and steps == 3:
                gone.append((name, "RETURNED" if kind == "returner" else "TIMED-OUT"))
                return
            items_of[name] += len(rater.texts) == 2  # a check has one
            form, steps = rater.filled(5 if kind == "careless" else honestly), steps + 1
            rater.post(form)
            if kind == "duplicate":  # sends it twice, then goes on in another browser
                rater.post(form)
                rater = Visitor(study, **link | {"PROLIFIC_PID": name.upper()})
        if rater.code == study.recruitment.completed_code:
            done[name] = kind
        if kind == "forgetful":
            gone.append((name, "TIMED-OUT"))
        else:
            prolific.come_back(name, rater.way_back)

    # The last twenty come after a sync, or a late leaver's place could find nobody to take it.
    for wave in (crowd[:80], crowd[80:]):
        people, turns = [take_part(name) for name in wave], 0
        while people:
            person, turns = chance.choice(people[:8]), turns + 1
            if next(person, "over") == "over":
                people.remove(person)
            if turns % 40 == 0 or not people:
                while gone:
                    prolific.set_status(*gone.pop())
                sync(study)
    study.raters.update(seconds=1080)  # 18 minutes, so 1.80 at the minimum
    assess(study)
    assert sync(study).status == "PAUSED"

    rows = exported(study)
    raters_of = Counter(item for item, _ in {(row["item"], row["rater"]) for row in rows})
    assert raters_of == {f"key{number}": 5 for number in range(56)}
    assert {row["rater"] for row in rows} == {n for n in items_of if not n.startswith("careless")}
    expected = {name: ("part", f"{0.3 * items:.2f}") for name, items in items_of.items()}
    expected |= dict.fromkeys(done, ("pay", "1.80"))
    expected |= {name: ("review", "1.80") for name, kind in done.items() if kind == "forgetful"}
    expected |= {f"foreign{number}": ("part", "0.10") for number in range(4)}
    owed = {row["rater"]: (row["standing"], row["total"]) for row in exported(study, "pay")}
    assert {name: line for name, line in owed.items() if line != ("none", "0.00")} == expected

    spend(study, "approve")
    approved = [
        s["participant_id"] for s in prolific.submissions.values() if s["status"] == "APPROVED"
    ]
    assert sorted(approved) == sorted(name for name, (v, _) in expected.items() if v == "pay")
    facts = facts_of(study)
    assert (facts.excluded_by_rule, facts.excluded_by_platform, facts.screened_out) == (10, 0, 4)
    assert (facts.platform, facts.hourly_rate, facts.top_up) == ("Prolific", 5.0, 0.3)
