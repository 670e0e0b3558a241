"""What a rater meets next. Every function here needs the study's lock."""

from enum import Enum, auto

from django.utils import timezone

from metaeval.studies import assignment
from metaeval.studies.models import Rater, Study, StudyState, Task, TaskState


class Stop(Enum):
    NOT_OPEN = auto()
    PAUSED = auto()
    CLOSED = auto()
    FULL = auto()
    BUSY = auto()  # every free place is held by someone who may yet abandon it
    CAPPED = auto()  # the rater has done as many items as one person may
    NOTHING_LEFT = auto()  # for this rater, who has done some


STOP_OF_STATE: dict[str, Stop] = {
    StudyState.DRAFT: Stop.NOT_OPEN,
    StudyState.PAUSED: Stop.PAUSED,
    StudyState.CLOSED: Stop.CLOSED,
}


def stop_for_newcomer(study: Study) -> Stop | None:
    if study.state in STOP_OF_STATE:
        return STOP_OF_STATE[study.state]
    return None if assignment.has_room(study) else _lack_of_room(study)


def next_step(study: Study, rater: Rater, *, may_hold_task: bool = True) -> Task | Stop:
    if rater.answers >= study.items_per_rater:
        if may_hold_task:  # a late answer reached the cap while another task was in hand
            assignment.release(rater.tasks.all())
        return Stop.CAPPED
    if study.state in STOP_OF_STATE:
        return STOP_OF_STATE[study.state]
    task = assignment.resume_task(study, rater) if may_hold_task else None
    task = task or assignment.claim_task(study, rater) or _begun_task(rater)
    return task or (Stop.NOTHING_LEFT if rater.answers else _lack_of_room(study))


def completion_code(rater: Rater, stop: Stop) -> str | None:
    """The rater's code, if their work is over. Show it only after the transaction commits."""
    cut_short = stop is Stop.CLOSED and rater.tasks.filter(score_count__gt=0).exists()
    if rater.finished_at is None and (cut_short or stop in (Stop.CAPPED, Stop.NOTHING_LEFT)):
        rater.finished_at = timezone.now()
        rater.save(update_fields=["finished_at"])
    return rater.code if rater.finished_at else None


def _begun_task(rater: Rater) -> Task | None:
    """One whose place went to someone else. Finishing it earns a slow rater their code."""
    released = rater.tasks.filter(state=TaskState.RELEASED)
    return (released.filter(score_count__gt=0) if rater.answers else released).first()


def _lack_of_room(study: Study) -> Stop:
    unfinished = study.items.filter(answers__lt=study.raters_per_item).exists()
    return Stop.BUSY if unfinished else Stop.FULL
