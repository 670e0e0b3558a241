import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from rest_framework.test import APIClient

from metaeval.accounts.access import replace_token
from metaeval.studies.models import Study
from tests.raters import Visitor, make_study, outputs_csv

pytestmark = pytest.mark.django_db


@pytest.fixture
def api(django_user_model):
    token = replace_token(django_user_model.objects.create_user("script"))
    return APIClient(HTTP_AUTHORIZATION=f"Token {token}")


def as_file(table):
    return SimpleUploadedFile("outputs.csv", table.encode())


def test_a_study_goes_from_a_file_to_its_export_and_report(job_db, api):
    fields = {"name": "s", "raters_per_item": 1, "criteria": json.dumps([{"name": "fluency"}])}
    fields |= {
        "file": as_file(outputs_csv(2).replace("text,", "words,")),
        "columns": '{"text": "words"}',
    }
    job = api.post("/api/studies/", fields).json()
    assert (job["state"], job["result"]["items"]) == ("done", 2)
    base = f"/api/studies/{job['result']['study']}/"
    api.post(base + "items/", {"file": as_file(outputs_csv(1, first=2))})
    link = api.patch(base, {"state": "open"}, format="json").json()["link"]
    rater = Visitor(link, "ann").begin().finish(4)

    assert api.get(base + "progress/").json()["complete_items"] == 3
    assert api.get(base + "raters/").json()["results"][0]["code"] == rater.code
    assert [batch["item_count"] for batch in api.get(base + "imports/").json()["results"]] == [2, 1]
    assert api.get(base + "report/").json()["criteria"]["fluency"]["means"]["sysbeta"] == 4
    export = api.get(api.post(base + "exports/")["Location"]).json()
    assert b"".join(api.get(export["file"]).streaming_content).count(b",fluency,4,") == 9


def test_a_bad_file_or_setting_is_a_400_with_the_cause(job_db, api):
    reply = api.post("/api/studies/", {"name": "s", "file": as_file("item,system,text\n1,a,\n")})
    assert (reply.status_code, reply.json()["detail"][:24]) == (400, "Row 2: the text is empty")
    reply = api.post("/api/studies/", {"name": "s", "file": as_file("x"), "columns": '{"a": 1}'})
    assert "unknown field" in reply.json()["columns"][0]
    assert not Study.objects.exists()


def test_the_rules_of_the_dashboard_hold(api):
    study = make_study()
    Visitor(study, "ann").begin().answer()
    base = f"/api/studies/{study.pk}/"
    assert "have answered" in api.patch(base, {"consent": "x"}, format="json").json()["detail"]
    assert api.patch(base, {"raters_per_itme": 7}, format="json").status_code == 400
    assert api.delete(base).status_code == 400
    unchanged = api.get(base).json()
    assert api.patch(base, unchanged, format="json").json() == unchanged


def test_lists_are_paged(api):
    first = api.get(f"/api/studies/{make_study().pk}/items/?page_size=2").json()
    second = api.get(first["next"]).json()
    assert [item["key"] for item in first["results"] + second["results"]] == [
        "key0",
        "key1",
        "key2",
    ]
    assert (first["count"], second["next"]) == (3, None)


def test_the_schema_is_valid_and_covers_studies_jobs_and_exports(tmp_path):
    path = tmp_path / "schema.json"
    call_command("spectacular", validate=True, fail_on_warn=True, format="openapi-json", file=path)
    wanted = {"/api/studies/", "/api/studies/{id}/exports/", "/api/jobs/{id}/cancel/"}
    assert wanted <= json.loads(path.read_text())["paths"].keys()
