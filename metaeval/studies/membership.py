"""Whose answers count, and whose are kept. Every function here needs the study's lock."""

import re

from django.db import transaction

from metaeval.errors import InputError
from metaeval.jobs.models import Job
from metaeval.studies.answers import place_answers_kept_while_closed, renumber
from metaeval.studies.assignment import release
from metaeval.studies.criteria import UNSTORABLE
from metaeval.studies.locking import locked_study
from metaeval.studies.models import Assessment, Rater, Study, StudyState, TaskState, Withdrawal

BY_RULE = "an exclusion rule"
BY_PLATFORM = "the platform's list"
ACTIONS = (
    "exclude",
    "restore",
    "hold-pay",
    "release-pay",
    "confirm-withdrawal",
    "cancel-withdrawal",
    "erase",
)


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
            case "confirm-withdrawal" | "cancel-withdrawal":
                _settle_withdrawal(
                    study, rater, action == "confirm-withdrawal", by=by, reason=reason
                )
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
    """Set all their answers aside, for a researcher to delete. Their pay stays as it is."""
    if not rater.withdrawal:
        rater.withdrawal = Withdrawal.PENDING
        rater.save(update_fields=["withdrawal"])
        rater.tasks.update(state=TaskState.WITHDRAWN)
        renumber(study, _items_of(rater))
        _forget_findings(study, rater)
        study.decisions.create(rater=rater, action="withdrew", by="the rater's link")


def _settle_withdrawal(
    study: Study, rater: Rater, confirmed: bool, *, by: str, reason: str
) -> None:
    if rater.withdrawal != Withdrawal.PENDING:
        raise InputError(f"No withdrawal of '{rater.participant}' awaits a decision.")
    if confirmed:
        rater.tasks.all().delete()
        rater.withdrawal, rater.background = Withdrawal.CONFIRMED, {}
    else:
        rater.tasks.filter(answered_at=None).update(state=TaskState.RELEASED)
        rater.tasks.exclude(answered_at=None).update(state=TaskState.ANSWERED)
        if study.state != StudyState.CLOSED:
            place_answers_kept_while_closed(study)
        renumber(study, _items_of(rater))
        rater.withdrawal = ""
    rater.save(update_fields=["withdrawal", "background"])
    action = "confirmed a withdrawal" if confirmed else "cancelled a withdrawal"
    study.decisions.create(rater=rater, action=action, reason=reason, by=by)


def _erase(study: Study, rater: Rater, *, by: str) -> None:
    items = _items_of(rater)
    _forget_findings(study, rater)
    study.invitations.filter(folded_id=rater.folded_id).delete()
    rater.delete()
    renumber(study, items)
    study.decisions.create(action="erased a rater", by=by)


def _set_pay_held(study: Study, rater: Rater, held: bool, *, by: str, reason: str) -> None:
    if Rater.objects.filter(pk=rater.pk, pay_held=not held).update(pay_held=held):
        action = "held pay" if held else "released pay"
        study.decisions.create(rater=rater, action=action, reason=reason, by=by)


def _forget_findings(study: Study, rater: Rater) -> None:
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
