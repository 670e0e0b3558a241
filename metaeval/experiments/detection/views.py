from django.contrib import messages
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from metaeval.errors import InputError
from metaeval.experiments.detection import detectors, forms, renderings, reviewing, taggings, tasks
from metaeval.experiments.detection.models import Detector
from metaeval.experiments.knowledge import renderings as shown
from metaeval.experiments.knowledge.views import download
from metaeval.forms import errors_on
from metaeval.jobs.models import JobState
from metaeval.jobs.views import follow
from metaeval.paging import page_of


def detector_list(request: HttpRequest) -> HttpResponse:
    form = forms.TrainForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        with errors_on(form):
            return follow(tasks.start_training(**form.cleaned_data))
    return _render(request, "list", form=form, detectors=Detector.objects.all())


def overview(request: HttpRequest, detector_id: int) -> HttpResponse:
    detector, found = get_object_or_404(Detector, pk=detector_id), None
    form = forms.TryForm(request.POST or None, initial={"lang": detector.languages[0]})
    if form.is_valid():
        with errors_on(form):
            job = tasks.start_try(detector, **form.cleaned_data)
            if job.state != JobState.DONE:
                return follow(job)
            found = job.result
    return _render(request, "overview", detector=detector, form=form, found=found)


@require_POST
def delete(request: HttpRequest, detector_id: int) -> HttpResponse:
    detectors.delete_detector(get_object_or_404(Detector, pk=detector_id))
    return redirect("detectors")


def tagging_list(request: HttpRequest, detector_id: int) -> HttpResponse:
    detector = get_object_or_404(Detector, pk=detector_id)
    form = forms.TagForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        with errors_on(form):
            return follow(tasks.start_tagging(detector, **form.cleaned_data))
    done = taggings.complete_taggings().filter(detector=detector)
    return _render(request, "taggings", detector=detector, form=form, taggings=done)


def tagging_page(request: HttpRequest, tagging_id: int) -> HttpResponse:
    tagging = get_object_or_404(taggings.complete_taggings(), pk=tagging_id)
    name = str(tagging.queued_in or f"Uncertain in {tagging.title}"[:100])
    form = forms.QueueForm(request.POST or None, initial={"name": name})
    if form.is_valid():
        with errors_on(form):
            messages.success(request, reviewing.queue_tagging(tagging, **form.cleaned_data).summary)
            return redirect("tagging", tagging_id)
    view = request.GET.get("view", "metaphors")
    rows = page_of(request, taggings.sentences_in(tagging, view))
    context = {"tagging": tagging, "rows": rows, "view": view, "views": taggings.VIEWS}
    return _render(request, "tagging", detector=tagging.detector, form=form, **context)


def tagging_export(request: HttpRequest, tagging_id: int) -> StreamingHttpResponse:
    tagging = get_object_or_404(taggings.complete_taggings(), pk=tagging_id)
    return download(taggings.json_lines(tagging), "metaphors.jsonl", "application/jsonl")


@require_POST
def tagging_delete(request: HttpRequest, tagging_id: int) -> HttpResponse:
    tagging = get_object_or_404(taggings.complete_taggings(), pk=tagging_id)
    tagging.delete()
    return redirect("taggings", tagging.detector_id)


@require_POST
def relearn(request: HttpRequest, tagging_id: int) -> HttpResponse:
    tagging = get_object_or_404(taggings.complete_taggings(), pk=tagging_id)
    try:
        return follow(tasks.start_relearning(tagging))
    except InputError as error:
        messages.error(request, str(error))
        return redirect("tagging", tagging_id)


def _render(request: HttpRequest, page: str, **context: object) -> HttpResponse:
    return render(request, f"detection/{page}.html", context | {"said": renderings, "shown": shown})
