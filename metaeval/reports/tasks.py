"""Reports of large studies run as jobs, so that they hold up no rater."""

import json

from django.core.files.base import ContentFile
from django.db.models import Sum
from django.urls import reverse

from metaeval.jobs.execution import Attempt
from metaeval.jobs.models import Job, JobState
from metaeval.jobs.supervision import start_job
from metaeval.reports.report import Report, build_report, describe_study
from metaeval.studies.answers import counted_tasks
from metaeval.studies.models import Study

SHORT_REPORT_RATINGS = 50_000


def report_or_job(study: Study, ratings_then: str | None = None) -> Report | Job:
    """The report, or the job that is making it.

    Counted ratings are only ever added, so their number tells whether a job's report is current.
    `ratings_then` asks for the one that was current at that number, as a running study moves on.
    """
    ratings = counted_tasks(study).aggregate(n=Sum("score_count", default=0))["n"]
    if ratings <= SHORT_REPORT_RATINGS:
        return build_report(study)
    page = f"{reverse('verdict', args=[study.pk])}?ratings={ratings_then or ratings}"
    usable = Job.objects.exclude(state__in=[JobState.FAILED, JobState.CANCELLED])
    job = usable.filter(kind="report", page=page).first()
    if job is None and ratings_then:
        return report_or_job(study)
    job = job or start_job("report", f"Report on {study.name}", {"study_id": study.pk}, page=page)
    if job.state != JobState.DONE:
        return job
    with job.file.open() as file:
        report: Report = json.load(file)
    return report | describe_study(study)


def report_study(attempt: Attempt, study_id: int) -> None:
    """A file, not a JSON column, holds the report: PostgreSQL would reorder its criteria."""
    attempt.progress(0.1, "Analysing the ratings.")
    report = build_report(Study.objects.get(pk=study_id))
    attempt.job.file.save(
        f"{attempt.job.pk}/report.json", ContentFile(json.dumps(report)), save=False
    )
