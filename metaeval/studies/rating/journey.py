"""What a rater meets next. Every function here needs the study's lock."""

from enum import Enum, auto

from django.utils import timezone

from metaeval.studies import assignment
from metaeval.studies.models import (
    ENDED,
    Outcome,
    Rater,
    Study,
    StudyState,
    Submission,
    Task,
    TaskState,
)
from metaeval.studies.platforms.link import Ending
from metaeval.studies.quality import controls
from metaeval.studies.quality.rules import apply_rules


class Stop(Enum):
    NOT_OPEN = auto()
    PAUSED = auto()
    CLOSED = auto()
    FULL = auto()
    BUSY = auto()  # every free place is held by someone who may yet abandon it
    ENOUGH_RATERS = auto()
    CAPPED = auto()  # the rater has done as many items as one person may
    NOTHING_LEFT = auto()  # for this rater, who has done some
    SCREENED_OUT = auto()
    UNQUALIFIED = auto()
    WITHDRAWN = auto()
    SUBMISSION_ENDED = auto()  # on the platform


STOP_OF_STATE: dict[str, Stop] = {
    StudyState.DRAFT: Stop.NOT_OPEN,
    StudyState.PAUSED: Stop.PAUSED,
    StudyState.CLOSED: Stop.CLOSED,
}
STOP_OF_OUTCOME: dict[str, Stop] = {
    Outcome.SCREENED_OUT: Stop.SCREENED_OUT,
    Outcome.UNQUALIFIED: Stop.UNQUALIFIED,
}
ENDING_OF_STOP = {
    Stop.WITHDRAWN: Ending.NO_CONSENT,
    Stop.SUBMISSION_ENDED: None,
}


def stop_for_newcomer(study: Study) -> Stop | None:
    if study.state in STOP_OF_STATE:
        return STOP_OF_STATE[study.state]
    if not assignment.has_room(study):
        return _lack_of_room(study)
    return Stop.ENOUGH_RATERS if assignment.has_enough_raters(study) else None


def stop_for_rater(rater: Rater) -> Stop | None:
    """What ends their work, whatever the study has left."""
    if rater.withdrawal:
        return Stop.WITHDRAWN
    if rater.outcome:
        return STOP_OF_OUTCOME[rater.outcome]
    if rater.platform_status in ENDED:
        return Stop.NOTHING_LEFT if rater.finished_at else Stop.SUBMISSION_ENDED
    if rater.excluded:
        return Stop.NOTHING_LEFT if rater.answers else Stop.ENOUGH_RATERS
    return None


def may_answer(study: Study, rater: Rater) -> bool:
    """Whether an answer in hand is stored, even if their work has ended."""
    stop = stop_for_rater(rater)
    if stop is Stop.SUBMISSION_ENDED and not rater.answers:  # of these, only the slow may
        return rater.platform_status == Submission.TIMED_OUT and not study.exclusion.returned
    return stop is None or (rater.answers > 0 and stop is not Stop.WITHDRAWN)


def next_step(study: Study, rater: Rater, *, may_hold_task: bool = True) -> Task | Stop:
    if stop := stop_for_rater(rater):
        return stop
    is_capped = rater.answers >= study.items_per_rater
    owes_checks = controls.owes_checks(study, rater)
    if is_capped and may_hold_task:  # a late answer reached the cap while an item was in hand
        assignment.release(rater.tasks.filter(item__isnull=False))
    if is_capped and not (owes_checks and study.state == StudyState.OPEN):
        return Stop.CAPPED
    if study.state in STOP_OF_STATE:
        return STOP_OF_STATE[study.state]
    if may_hold_task and (task := assignment.resume_task(study, rater)):
        return task
    if not rater.answers:
        return _first_step(study, rater)
    if not is_capped and not (owes_checks and controls.check_is_due(study, rater)):
        task = assignment.claim_task(study, rater) or _begun_task(rater)
        if task or not owes_checks:
            return task or Stop.NOTHING_LEFT
    return controls.hold_control(study, rater, controls.next_check(study, rater))


def finish_if_over(study: Study, rater: Rater, stop: Stop) -> None:
    """Show their code only after the transaction commits."""
    if rater.finished_at:
        return
    cut_short = stop is Stop.CLOSED and rater.tasks.filter(score_count__gt=0).exists()
    if cut_short or stop in (Stop.CAPPED, Stop.NOTHING_LEFT):
        rater.finished_at = timezone.now()
        rater.save(update_fields=["finished_at"])
        apply_rules(study, [rater])


def ending_of(rater: Rater | None, stop: Stop) -> Ending | None:
    """What to tell their platform; None if they should not go back to it."""
    if rater and rater.finished_at:
        return Ending.COMPLETED
    if rater and rater.outcome:  # also if they then withdrew
        return Ending.SCREENED_OUT
    if rater and rater.answers and stop is Stop.PAUSED:
        return None
    return ENDING_OF_STOP.get(stop, Ending.NO_WORK)


def _first_step(study: Study, rater: Rater) -> Task | Stop:
    if assignment.has_enough_raters(study, besides=rater):  # they idled, and lost their place
        return Stop.ENOUGH_RATERS
    if control := controls.next_training(study, rater):
        return controls.hold_control(study, rater, control)
    return assignment.claim_task(study, rater) or _begun_task(rater) or _lack_of_room(study)


def _begun_task(rater: Rater) -> Task | None:
    """One whose place went to someone else. Finishing it earns a slow rater their code."""
    released = rater.tasks.filter(state=TaskState.RELEASED, item__isnull=False)
    return (released.filter(score_count__gt=0) if rater.answers else released).first()


def _lack_of_room(study: Study) -> Stop:
    unfinished = study.items.filter(answers__lt=study.raters_per_item).exists()
    return Stop.BUSY if unfinished else Stop.FULL
