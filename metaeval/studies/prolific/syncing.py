"""Bringing a study in line with what Prolific says of its submissions."""

from collections import Counter, defaultdict
from datetime import timedelta

from django.utils import timezone

from metaeval.studies.assignment import has_enough_raters, release
from metaeval.studies.locking import locked_study
from metaeval.studies.membership import BY_PLATFORM, set_excluded
from metaeval.studies.models import (
    ENDED,
    IN_PROGRESS,
    ProlificStudy,
    Rater,
    Study,
    StudyState,
    Submission,
    Withdrawal,
)
from metaeval.studies.options import Platform
from metaeval.studies.platforms.prolific_client import Client, ProlificError, RemoteSubmission
from metaeval.studies.progress import is_collecting
from metaeval.studies.prolific.connection import note_remote, twin_of
from metaeval.studies.quality.findings import needs_assessment

# Approval takes Prolific a while. One that has not shown by then is offered to a person again.
APPROVAL_TIME = timedelta(minutes=15)


def sync(study: Study) -> ProlificStudy:
    twin = twin_of(study)
    twin.tried_at, twin.error = timezone.now(), ""
    try:
        _sync(twin, Client(twin))
        twin.synced_at = twin.tried_at
    except ProlificError as error:
        twin.error = str(error)
        raise
    finally:
        twin.save(update_fields=["tried_at", "synced_at", "error", "statuses", "strangers"])
    return twin


def _sync(twin: ProlificStudy, client: Client) -> None:
    began = timezone.now()
    # Read first: whoever arrives while the list is on its way cannot be expected in it.
    raters = list(twin.study.raters.filter(platform=Platform.PROLIFIC))
    submissions = client.submissions()
    listed = defaultdict(list)
    for submission in submissions:
        listed[submission.folded_id].append(submission)
    found = {rater.pk: _submission_of(rater, listed[rater.folded_id], client) for rater in raters}
    with locked_study(twin.study.key) as study:
        for rater in study.raters.filter(platform=Platform.PROLIFIC):
            if rater.pk in found:
                _follow(study, rater, found[rater.pk])
        awaiting = study.raters.filter(platform_status=Submission.AWAITING_REVIEW)
        awaiting.filter(approval_sent_at__lt=began - APPROVAL_TIME).update(approval_sent_at=None)
        known = set(study.raters.values_list("folded_id", flat=True))
    twin.statuses = dict(Counter(submission.status for submission in submissions))
    twin.strangers = sum(
        each.status == Submission.AWAITING_REVIEW and each.folded_id not in known
        for each in submissions
    )
    note_remote(twin, client.study())
    study.refresh_from_db()  # someone may have just published it
    if twin.status == "ACTIVE" and not _wants_raters(study):
        client.transition("PAUSE")
        note_remote(twin, client.study())


def _submission_of(
    rater: Rater, listed: list[RemoteSubmission], client: Client
) -> RemoteSubmission | None:
    if listed:  # someone who returned one may have begun another
        return min(listed, key=lambda each: (each.status in ENDED, each.id != rater.submission))
    if rater.platform_status == Submission.NOT_LISTED:
        return None
    # A list that changes while it is paged through can skip a row.
    return client.find_submission(rater.participant, rater.submission)


def _follow(study: Study, rater: Rater, submission: RemoteSubmission | None) -> None:
    """Only a change of status acts, so a researcher's own decision stands."""
    status = submission.status if submission else Submission.NOT_LISTED
    name = submission.id[:200] if submission else rater.submission
    if (status, name) == (rater.platform_status, rater.submission):
        return
    rater.platform_status, rater.submission = status, name
    rater.save(update_fields=["platform_status", "submission"])
    if status in ENDED:
        release(rater.tasks.all())
    reason = f"Their submission is {status.lower()} on Prolific."
    if study.exclusion.returned and rater.dropped_out:
        if rater.answers and rater.withdrawal != Withdrawal.CONFIRMED:
            set_excluded(study, rater, True, by=BY_PLATFORM, reason=reason)
    elif rater.excluded and status != Submission.REJECTED:
        last = rater.decisions.filter(action="excluded").first()
        if last and last.by == BY_PLATFORM:
            set_excluded(study, rater, False, by=BY_PLATFORM, reason=reason)


def _wants_raters(study: Study) -> bool:
    if study.state != StudyState.OPEN:
        return False
    if is_collecting(study) and not has_enough_raters(study):
        return True
    # Places reopen if someone who is still at it times out, or a rule has yet to exclude someone.
    at_work = study.raters.filter(
        platform_status__in=IN_PROGRESS, finished_at=None, outcome="", withdrawal=""
    )
    return at_work.exists() or (study.exclusion.flagged and needs_assessment(study))
