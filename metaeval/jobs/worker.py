"""The Celery worker."""

import logging
import os
import socket
import threading
import time
from collections.abc import Sequence

from celery.signals import worker_ready
from django.db import Error, connection
from django.utils import timezone

from metaeval.jobs import lifecycle
from metaeval.jobs.broker import RUN_JOB, app
from metaeval.jobs.models import HEARTBEAT_SECONDS, Worker, presumed_dead_before
from metaeval.jobs.recurring import TICK_SECONDS, tick
from metaeval.jobs.supervision import supervise_in_thread

logger = logging.getLogger(__name__)


@app.task(name=RUN_JOB)
def run_job(job_id: int) -> None:
    supervise_in_thread(job_id)


def run_worker(queues: Sequence[str], concurrency: int) -> None:
    name = f"{os.getpid()}@{socket.gethostname()}"
    Worker.objects.filter(heard_at__lt=presumed_dead_before()).delete()
    for duty, arguments in ((_keep_watch, (name, queues)), (_keep_time, ())):
        thread = threading.Thread(target=duty, args=arguments, daemon=True)
        worker_ready.connect(lambda thread=thread, **_: thread.start(), weak=False)
    # Threads suffice, since each only waits for its job's own process.
    app.Worker(
        hostname=name,
        queues=list(queues),
        pool_cls="threads",
        concurrency=concurrency,
        loglevel="WARNING",
        quiet=True,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    ).start()


def _keep_watch(name: str, queues: Sequence[str]) -> None:
    while True:
        try:
            for queue in queues:
                Worker.objects.update_or_create(
                    {"heard_at": timezone.now()}, name=name, queue=queue
                )
            lifecycle.recover()
        except Error as error:
            logger.warning("The worker missed a heartbeat: %s", error)
            connection.close()
        time.sleep(HEARTBEAT_SECONDS)


def _keep_time() -> None:
    while True:
        # This logs what a receiver raises, so one bad tick does not end the night's work.
        if any(isinstance(reply, Exception) for _, reply in tick.send_robust(None)):
            connection.close()
        time.sleep(TICK_SECONDS)
