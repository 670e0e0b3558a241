from metaeval.jobs import lifecycle
from metaeval.jobs.execution import execute
from metaeval.jobs.models import Job


def work_off():
    """Runs the queued jobs in this process, and returns their titles."""
    titles = []
    while job := Job.objects.filter(state="queued").last():
        execute(job.pk, lifecycle.claim(job.pk).attempt)
        titles.append(job.title)
    return titles
