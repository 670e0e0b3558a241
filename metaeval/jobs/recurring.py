"""Work that comes round by itself while a worker runs."""

from typing import Any

from django.dispatch import Signal

from metaeval.jobs.models import Job, JobState
from metaeval.jobs.supervision import start_job

TICK_SECONDS = 10

# Every worker sends it. Receivers only decide what is due, and leave the work to `start_again`.
tick = Signal()


def start_again(kind: str, title: str, parameters: dict[str, Any], *, page: str = "") -> None:
    """Start the job unless its like is under way. Earlier ones make room in the list of jobs.

    Two workers may both start one, so the job must be safe to run twice at once.
    """
    earlier = Job.objects.filter(kind=kind, parameters=parameters)
    if not earlier.filter(state__in=[JobState.QUEUED, JobState.RUNNING]).exists():
        earlier.filter(pk__in=list(earlier.values_list("pk", flat=True)[3:])).delete()
        start_job(kind, title, parameters, page=page)
