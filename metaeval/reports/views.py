from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from metaeval.errors import InputError
from metaeval.jobs.models import Job
from metaeval.reports.renderings import as_json
from metaeval.reports.tasks import report_or_job
from metaeval.studies.models import Study


def verdict(request: HttpRequest, study_id: int) -> HttpResponse:
    study = get_object_or_404(Study, pk=study_id)
    ratings_then = request.GET.get("ratings", "")
    try:
        report = report_or_job(study, ratings_then if ratings_then.isdecimal() else None)
    except InputError as error:
        messages.error(request, str(error))
        return redirect("study", study_id)
    if isinstance(report, Job):
        return redirect("job", report.pk)
    if request.GET.get("format") == "json":
        return HttpResponse(as_json(report), content_type="application/json")
    return render(request, "reports/verdict.html", {"study": study, "report": report})
