from datetime import timedelta

import pytest
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from metaeval.studies.membership import decide
from metaeval.studies.models import Study
from tests.raters import Visitor, exported

FIRST = [("studies", "0001_initial")]


@pytest.mark.django_db(transaction=True)
def test_a_study_stored_by_the_first_release_goes_on():
    newest = MigrationExecutor(connection).loader.graph.leaf_nodes()
    old = MigrationExecutor(connection).migrate(FIRST).apps
    study = old.get_model("studies", "Study").objects.create(
        name="old", state="open", raters_per_item=1, criteria=[{"name": "c"}], layout="output"
    )
    blank = {name: [] for name in ("systems", "notes", "giveaways", "fixes")}
    batch = study.batches.create(item_count=1, keep_form=False, **blank)
    item = study.items.create(
        batch=batch, key="k", outputs={"a": "A.", "b": "B."}, answers=2, taken=2
    )
    now = timezone.now()
    for name, place in (("ann", 1), ("bob", 2), ("cy", None)):
        rater = study.raters.create(
            participant=name,
            folded_id=name,
            answers=bool(place),
            consented_at=now - timedelta(minutes=2),
        )
        answered = {
            "scores": [[place], [5]],
            "score_count": 2,
            "state": "answered",
            "answered_at": now,
        }
        begun = {"scores": [[4], [None]], "score_count": 1, "state": "released"}
        rows = {"rows": [["a"], ["b"]], "place": place, "held_until": now}
        study.tasks.create(rater=rater, item=item, **rows, **answered if place else begun)
    MigrationExecutor(connection).migrate(newest)

    study = Study.objects.get()
    assert [(row["rater"], row["score"]) for row in exported(study)] == [("ann", "1"), ("ann", "5")]
    assert [row["active_seconds"] for row in exported(study, "raters")] == ["120", "120", "0"]
    assert Visitor(study, "cy").answer(2).code
    for name in ("ann", "bob"):
        decide(study, name, "exclude", by="ada")
    assert [(row["rater"], row["score"]) for row in exported(study)] == [("cy", "4"), ("cy", "2")]
