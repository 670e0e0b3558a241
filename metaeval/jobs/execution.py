"""The inside of a job's process."""

import traceback

from django.conf import settings
from django.db import InterfaceError, OperationalError
from django.utils.module_loading import import_string

from metaeval.errors import InputError
from metaeval.jobs import lifecycle
from metaeval.jobs.models import Job, JobState


class Cancelled(Exception):
    pass


class Attempt:
    """Handed to a job's function, with the job's parameters. A function may run more than once."""

    def __init__(self, job: Job) -> None:
        self.job = job

    def progress(self, share: float, message: str = "") -> None:
        """Raises if the job was cancelled or given to another worker."""
        changes = {"log": lifecycle.with_line(message)} if message else {}
        wanted = lifecycle.this_attempt(self.job).filter(cancel_requested=False)
        if not wanted.update(progress=share, **changes):
            raise Cancelled


def execute(job_id: int, attempt: int) -> None:
    job = Job.objects.get(pk=job_id)
    job.attempt = attempt
    try:
        work = import_string(settings.JOB_KINDS[job.kind])
        result = work(Attempt(job), **job.parameters)
    except Cancelled:
        lifecycle.finish(job, JobState.CANCELLED)
    except InputError as error:
        lifecycle.finish(job, JobState.FAILED, error=str(error))
    except (OperationalError, InterfaceError):
        raise  # the database was away, which another attempt may outlast
    except Exception as error:
        log = lifecycle.with_line(traceback.format_exc())
        lifecycle.finish(job, JobState.FAILED, error=f"Unexpected fault: {error!r}", log=log)
    else:
        lifecycle.finish(job, JobState.DONE, progress=1, result=result, file=job.file.name or "")
