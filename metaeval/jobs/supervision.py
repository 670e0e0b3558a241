"""Starts jobs, and watches the fresh process that each runs in."""

import logging
import subprocess
import tempfile
import time
from typing import Any

from django.db import DatabaseError, connection
from django.utils import timezone

from metaeval.errors import InputError
from metaeval.jobs import lifecycle
from metaeval.jobs.models import HEARTBEAT_SECONDS, Job
from metaeval.processes import start_child

SECONDS_TO_HEED_CANCEL = 10

logger = logging.getLogger(__name__)


def start_job(
    kind: str,
    title: str,
    parameters: dict[str, Any],
    *,
    page: str = "",
    queue: str = "cpu",
    short: bool = False,
) -> Job:
    """A `short` job needs no worker: it is over when this returns, and raises if it failed.

    Call this outside a transaction.
    """
    job = Job.objects.create(kind=kind, title=title, parameters=parameters, page=page, queue=queue)
    if short:
        supervise(job.pk)
        job.refresh_from_db()
        if job.error:
            raise InputError(job.error)
    else:
        lifecycle.enqueue(job)
    return job


def supervise(job_id: int) -> None:
    job = lifecycle.claim(job_id)
    if job is None:
        return
    with tempfile.TemporaryFile() as output:
        with start_child("run-job", str(job.pk), str(job.attempt), output=output) as process:
            _watch(job, process)
        output.seek(0)
        if printed := output.read().decode(errors="replace").replace("\0", "").strip():
            Job.objects.filter(pk=job.pk).update(log=lifecycle.with_line(printed[-10_000:]))
    cause = f"Its process ended with status {process.returncode}."
    if process.returncode == -9:
        cause = "Its process was killed, as the system does when there is too little memory."
    lifecycle.retry_or_fail(job, cause)


def supervise_in_thread(job_id: int) -> None:
    """Outside a request, nothing else closes a thread's database connection."""
    try:
        supervise(job_id)
    finally:
        connection.close()


def _watch(job: Job, process: subprocess.Popen[bytes]) -> None:
    last_wanted = time.monotonic()
    while time.monotonic() - last_wanted < SECONDS_TO_HEED_CANCEL:
        try:
            process.wait(HEARTBEAT_SECONDS)
            return
        except subprocess.TimeoutExpired:
            if _beat(job):
                last_wanted = time.monotonic()
    process.kill()


def _beat(job: Job) -> bool:
    """Record that the job lives; returns whether it is still wanted."""
    try:
        attempt = lifecycle.this_attempt(job)
        attempt.update(heard_at=timezone.now())
        return attempt.filter(cancel_requested=False).exists()
    except DatabaseError as error:
        logger.warning("Job %s missed a heartbeat: %s", job.pk, error)
        connection.close()
        return True
