"""Whose answers count. Every function here needs the study's lock."""

from metaeval.studies.answers import renumber
from metaeval.studies.assignment import release
from metaeval.studies.models import Rater, Study


def set_excluded(study: Study, rater: Rater, excluded: bool, *, by: str, reason: str = "") -> None:
    """Their rows and their pay stay as they are, and their places go to others or come back."""
    if not Rater.objects.filter(pk=rater.pk, excluded=not excluded).update(excluded=excluded):
        return
    rater.excluded = excluded
    release(rater.tasks.all())
    renumber(study, _items_of(rater))
    action = "excluded" if excluded else "restored"
    study.decisions.create(rater=rater, action=action, reason=reason, by=by)


def _items_of(rater: Rater) -> list[int]:
    return list(rater.tasks.filter(item__isnull=False).values_list("item", flat=True))
