"""Whose answers count, and whose are kept. Every function here needs the study's lock."""

import re

from django.db import transaction

from metaeval.errors import InputError
from metaeval.jobs.models import Job
from metaeval.studies.answers import renumber
from metaeval.studies.assignment import release
from metaeval.studies.criteria import UNSTORABLE
from metaeval.studies.locking import locked_study
from metaeval.studies.models import Assessment, Outcome, Rater, Study

BY_RULE = "an exclusion rule"
BY_PLATFORM = "the platform's list"
ACTIONS = ("exclude", "restore", "hold-pay", "release-pay", "erase")


def decide(study: Study, participant: str, action: str, *, by: str, reason: str = "") -> None:
    """A researcher's decision about one rater. This alone takes the lock itself."""
    if re.search(UNSTORABLE, participant + reason) or len(reason) > 1000:
        raise InputError("A reason has at most 1,000 characters, and no zero character.")
    with locked_study(study.key) as study:
        rater = study.raters.filter(folded_id=participant.strip().casefold()).first()
        if rater is None:
            raise InputError(f"The study has no rater '{participant}'.")
        match action:
            case "exclude" | "restore":
                set_excluded(study, rater, action == "exclude", by=by, reason=reason)
            case "hold-pay" | "release-pay":
                _set_pay_held(study, rater, action == "hold-pay", by=by, reason=reason)
            case "erase":
                _erase(study, rater, by=by)
            case _:
                raise InputError(f"'{action}' is none of {', '.join(ACTIONS)}.")


def set_excluded(study: Study, rater: Rater, excluded: bool, *, by: str, reason: str = "") -> None:
    """Their rows and their pay stay as they are, and their places go to others or come back."""
    if not Rater.objects.filter(pk=rater.pk, excluded=not excluded).update(excluded=excluded):
        return
    rater.excluded = excluded
    if excluded:
        release(rater.tasks.all())
    renumber(study, _items_of(rater))
    action = "excluded" if excluded else "restored"
    study.decisions.create(rater=rater, action=action, reason=reason, by=by)


def withdraw(study: Study, rater: Rater) -> None:
    """Delete all that they answered. Their ID and the amount of their work stay, for their pay."""
    if rater.outcome != Outcome.WITHDRAWN:
        _delete_answers(study, rater)
        rater.outcome, rater.background = Outcome.WITHDRAWN, {}
        rater.save()
        study.decisions.create(rater=rater, action="withdrew", by="the rater")


def _erase(study: Study, rater: Rater, *, by: str) -> None:
    _delete_answers(study, rater)
    study.invitations.filter(folded_id=rater.folded_id).delete()
    rater.delete()
    study.decisions.create(action="erased a rater", by=by)


def _set_pay_held(study: Study, rater: Rater, held: bool, *, by: str, reason: str) -> None:
    if Rater.objects.filter(pk=rater.pk, pay_held=not held).update(pay_held=held):
        action = "held pay" if held else "released pay"
        study.decisions.create(rater=rater, action=action, reason=reason, by=by)


def _delete_answers(study: Study, rater: Rater) -> None:
    items = _items_of(rater)
    rater.tasks.all().delete()
    renumber(study, items)
    for assessment in Assessment.objects.filter(study=study):
        assessment.raters.pop(str(rater.pk), None)
        assessment.save()
    transaction.on_commit(lambda: _delete_job_files(study))


def _delete_job_files(study: Study) -> None:
    """Exports and reports that wait for download hold the answers too."""
    for job in Job.objects.filter(parameters__study_id=study.pk).exclude(file=""):
        job.file.delete(save=False)
        job.save(update_fields=["file"])


def _items_of(rater: Rater) -> list[int]:
    return list(rater.tasks.filter(item__isnull=False).values_list("item", flat=True))
