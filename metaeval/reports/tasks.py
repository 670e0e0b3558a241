"""Reports are made by jobs, so that the web process stays small and holds up no rater."""

import json

from django.core.files.base import ContentFile
from django.db.models import Sum
from django.urls import reverse
from django.utils import timezone

from metaeval.jobs.execution import Attempt
from metaeval.jobs.models import Job, JobState
from metaeval.jobs.supervision import start_job
from metaeval.reports.report import Report, build_report, describe_study
from metaeval.studies.answers import counted_tasks
from metaeval.studies.models import Study

SHORT_REPORT_RATINGS = 300_000
STARTED_AT = timezone.now()  # an older job's report may be the work of older code


def report_or_job(study: Study, ratings_then: str | None = None) -> Report | Job:
    """The report, or the job that is making it.

    Counted ratings are only ever added, so their number tells whether a job's report is current.
    `ratings_then` asks for the one that was current at that number, as a running study moves on.
    """
    ratings = counted_tasks(study).aggregate(n=Sum("score_count", default=0))["n"]
    if not ratings:
        return describe_study(study) | {"items": 0, "raters": 0, "answers": 0, "criteria": {}}
    page = f"{reverse('verdict', args=[study.pk])}?ratings={ratings_then or ratings}"
    usable = Job.objects.exclude(state__in=[JobState.FAILED, JobState.CANCELLED])
    job = usable.filter(kind="report", page=page, created_at__gte=STARTED_AT).first()
    if job and job.file and not job.file.storage.exists(str(job.file)):
        job = None
    if job is None and ratings_then:
        return report_or_job(study)
    if job is None:
        title, short = f"Report on {study.name}", ratings <= SHORT_REPORT_RATINGS
        job = start_job("report", title, {"study_id": study.pk}, page=page, short=short)
    if job.state != JobState.DONE:
        return job
    with job.file.open() as file:
        report: Report = json.load(file)
    return report | describe_study(study)


def report_study(attempt: Attempt, study_id: int) -> None:
    """A file, not a JSON column, holds the report: PostgreSQL would reorder its criteria."""
    attempt.progress(0.1, "Analysing the ratings.")
    content = ContentFile(json.dumps(build_report(Study.objects.get(pk=study_id))))
    attempt.job.file.save(f"{attempt.job.pk}/report.json", content, save=False)
