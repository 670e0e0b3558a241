"""The Celery application. Imported only where a message is sent or taken, as it loads slowly."""

from celery import Celery
from django.conf import settings

RUN_JOB = "metaeval.run_job"

app = Celery("metaeval", broker=settings.BROKER_URL)
app.conf.update(
    task_ignore_result=True,
    # With these a busy worker holds no message that an idle one could take.
    task_acks_late=True,
    worker_prefetch_multiplier=1,
    # Redis may deliver a long job again; its claim on the job row then fails, harmlessly.
    worker_cancel_long_running_tasks_on_connection_loss=False,
    worker_enable_remote_control=False,
    broker_connection_max_retries=None,
)


def send(job_id: int, queue: str) -> None:
    with app.connection_for_write() as connection:
        connection.ensure_connection(max_retries=0)  # a page must not wait for an absent broker
        app.send_task(RUN_JOB, (job_id,), queue=queue, connection=connection, retry=False)
