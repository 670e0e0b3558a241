from pathlib import PurePath

from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRedirect

from metaeval.jobs import lifecycle
from metaeval.jobs.models import Job, JobState
from metaeval.paging import page_of


def follow(job: Job) -> HttpResponse:
    """Send the researcher on from a job that has just been started."""
    return (
        redirect(job.page) if job.state == JobState.DONE and job.page else redirect("job", job.pk)
    )


def job_list(request: HttpRequest) -> HttpResponse:
    jobs = page_of(request, Job.objects.defer("log", "result"))
    return render(request, "jobs/list.html", {"jobs": jobs, "queues": lifecycle.live_queues()})


def job_page(request: HttpRequest, job_id: int) -> HttpResponse:
    job = get_object_or_404(Job, pk=job_id)
    was_watching = "HX-Request" in request.headers
    if was_watching and job.state == JobState.DONE and job.page:
        return HttpResponseClientRedirect(job.page)
    context = {"job": job, "lacks_worker": lifecycle.lacks_worker(job)}
    return render(request, "jobs/job.html", context)


@require_POST
def cancel(request: HttpRequest, job_id: int) -> HttpResponse:
    lifecycle.cancel(get_object_or_404(Job, pk=job_id))
    return redirect("job", job_id)


def download(request: HttpRequest, job_id: int) -> FileResponse:
    job = get_object_or_404(Job, pk=job_id)
    name = job.file.name
    if not name or not job.file.storage.exists(name):
        raise Http404("This job has no file.")
    return FileResponse(job.file.open("rb"), as_attachment=True, filename=PurePath(name).name)
