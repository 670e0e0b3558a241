import pytest

from metaeval.studies.answers import counted_tasks, tasks_with_excluded
from metaeval.studies.membership import set_excluded
from metaeval.studies.progress import is_collecting, results_version
from tests.raters import Visitor, make_study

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
