"""The rows that a job works on, and the one that it makes."""

from typing import Any

from django.db.models import QuerySet
from django.urls import reverse

from metaeval.errors import InputError
from metaeval.jobs.execution import Attempt
from metaeval.jobs.models import Job


def still_there(rows: QuerySet[Any], pk: int | None) -> Any:
    if found := rows.filter(pk=pk).first():
        return found
    raise InputError("What this job was to work on has been deleted.")


def lead_to(attempt: Attempt, page: str, pk: int) -> None:
    Job.objects.filter(pk=attempt.job.pk).update(page=reverse(page, args=[pk]))
