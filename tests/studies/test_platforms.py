"""Mechanical Turk, other platforms, invitations, the public address and the cap on raters."""

import io
from datetime import timedelta
from xml.etree import ElementTree

import pytest
from django.utils import timezone

from metaeval.errors import InputError
from metaeval.formats.sources import Source
from metaeval.studies.editing import update_study
from metaeval.studies.platforms import invitations, mturk
from tests.raters import PUBLIC_URL, Visitor, add_outputs, exported, make_study, outputs_csv

pytestmark = pytest.mark.django_db


@pytest.fixture
def hit(public):
    return make_study(recruitment={"platform": "mturk"}, pay={"reward": "2", "currency": "usd"})


@pytest.mark.parametrize("platform", ["prolific", "mturk", "other"])
@pytest.mark.parametrize(
    "address",
    [
        *("", "http://rate.example.org", "https://127.0.0.1:8000", "https://LOCALHOST."),
        *("https://127.1", "https://[::1]", "https://a.localhost", "https://192.168.1.5"),
    ],
)
def test_a_crowd_is_not_launched_on_a_local_link(settings, platform, address):
    settings.PUBLIC_URL = address
    crowd = {"recruitment": {"platform": platform}}
    draft, running = make_study(state="draft", **crowd), make_study(name="running")
    for launch in (
        lambda: update_study(draft, state="open"),
        lambda: update_study(running, **crowd),
        lambda: make_study(name="new", **crowd),
    ):
        with pytest.raises(InputError, match="METAEVAL_PUBLIC_URL"):
            launch()


def test_the_external_question_names_the_public_link(hit):
    question = ElementTree.fromstring(mturk.external_question(hit))
    assert question.tag == f"{{{mturk.SCHEMA}}}ExternalQuestion"
    assert [part.text for part in question] == [PUBLIC_URL + hit.raters_path, "0"]


def test_the_preview_shows_the_task_and_reserves_nothing(hit):
    looker = Visitor(hit, assignmentId="ASSIGNMENT_ID_NOT_AVAILABLE", workerId="W1")
    assert "Accept the HIT" in looker.text and "readability" in looker.text
    assert (looker.page.form, hit.raters.count()) == (None, 0)


def test_only_a_platforms_rating_pages_may_be_framed(hit, researcher):
    assert "X-Frame-Options" not in researcher.get(hit.raters_path).headers
    for path in (
        f"/studies/{hit.pk}/",
        f"/studies/{hit.pk}/preview/",
        make_study(name="b").raters_path,
    ):
        assert researcher.get(path).headers["X-Frame-Options"] == "DENY"


@pytest.mark.parametrize(
    "given, host",
    [
        ({}, "www"),
        ({"turkSubmitTo": "https://www.mturk.com/"}, "www"),
        ({"turkSubmitTo": "https://workersandbox.mturk.com"}, "workersandbox"),
        ({"turkSubmitTo": "https://workersandbox.mturk.com/"}, "workersandbox"),
        ({"turkSubmitTo": "https://workersandbox.mturk.com.example.org"}, "www"),
    ],
)
def test_the_final_form_names_one_of_two_addresses(hit, given, host):
    worker = Visitor(hit, workerId="W1", assignmentId="X", **given).begin().finish()
    assert worker.page.form["action"] == f"https://{host}.mturk.com/mturk/externalSubmit"
    assert worker.filled() == {"assignmentId": "X", "code": worker.code}
    add_outputs(hit, outputs_csv(1, first=9))
    again = Visitor(hit, workerId="W1", assignmentId="Y", **given)
    assert (again.page.form, "another HIT" in again.text) == (None, True)


def test_a_reissued_assignment_pays_only_the_worker_whom_mturk_lists(hit):
    for worker in ("W1", "W2"):
        Visitor(hit, workerId=worker, assignmentId="X").begin().finish()
    assert [row["standing"] for row in exported(hit, "pay")] == ["review", "review"]
    table = b"HITId,AssignmentId,WorkerId,AssignmentStatus,Approve\nH,X,W2,Submitted\n"
    with pytest.raises(InputError, match="Row 2: the status 'Sent'"):
        mturk.import_results(hit, Source(io.BytesIO(table.replace(b"Submitted", b"Sent")), "b.csv"))
    mturk.import_results(hit, Source(io.BytesIO(table), "batch.csv"))
    assert [row["standing"] for row in exported(hit, "pay")] == ["review", "pay"]


def test_real_mturk_results_are_read(hit, real_data):
    Visitor(hit, workerId="W0175", assignmentId="ASSIGN0022").begin().finish()
    path = real_data / "ratings/dialsummeval_mturk/Batch_4602984_batch_results.csv.gz"
    with path.open("rb") as file:
        assert mturk.import_results(hit, Source(file, path.name))["raters"] == 1
    assert hit.raters.get().platform_status == "AWAITING REVIEW"


def test_another_platform_sends_its_own_id_and_gets_a_code(public):
    options = {"platform": "other", "id_parameter": "uid", "shared_code": "DONE7"}
    study = make_study(
        recruitment=options | {"return_url": "https://crowd.example/?c={code}&w={id}"}
    )
    assert (
        Visitor(study, uid="a&b").begin().finish().way_back
        == "https://crowd.example/?c=DONE7&w=a%26b"
    )
    assert exported(study, "raters")[0]["code"] == "DONE7"
    with pytest.raises(InputError, match="must start with https"):
        update_study(study, recruitment={"return_url": "javascript:alert(1)"})


def test_invitations_switch_the_open_link_off():
    study = make_study()
    early = Visitor(study, "eve")
    study = update_study(study, recruitment={"platform": "invitation"})
    ann, bob = invitations.invite(study, ["Ann", "Bob", "", "ann"])
    assert invitations.invite(study, ["ANN"]) == [ann]
    assert Visitor(study, invitation=ann.key).begin().finish().code
    begun = Visitor(study, invitation=bob.key).begin()
    invitations.revoke(study, ["bob"])
    invitations.invite(study, ["bob"])
    assert begun.answer().heading == "This study is by invitation"
    for refused in (Visitor(study, "ann"), Visitor(study, invitation=bob.key), early.begin()):
        assert refused.heading == "This study is by invitation"
    assert study.raters.count() == 2


def test_a_cap_turns_newcomers_away_but_an_idler_holds_no_place():
    study = make_study(recruitment={"max_raters": 2})
    Visitor(study, "ann").begin().answer()
    idler = Visitor(study, "bob").post({"consent": "yes"})
    assert Visitor(study, "cy").heading == "This study has enough raters"
    study.raters.update(seen_at=timezone.now() - timedelta(hours=1))
    assert Visitor(study, "cy").begin().texts
    assert idler.post({"start": "yes"}).heading == "This study has enough raters"
    assert Visitor(study, "ann").texts
