from collections.abc import Iterable

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from metaeval.experiments.knowledge import axioms, forms, renderings, surveys, tasks
from metaeval.experiments.knowledge.models import Evaluation, Knowledge, Mapped, StoredAxiom
from metaeval.forms import errors_on
from metaeval.jobs.models import JobState
from metaeval.jobs.views import follow
from metaeval.paging import page_of


def knowledge_list(request: HttpRequest) -> HttpResponse:
    posted = {"data": request.POST, "files": request.FILES}
    learning = forms.LearnForm(**posted if "learn" in request.POST else {})  # type: ignore[arg-type]
    importing = forms.ImportForm(
        **posted if "import" in request.POST else {},  # type: ignore[arg-type]
        auto_id="import_%s",
    )
    for form, start in ((learning, tasks.start_learning), (importing, tasks.start_import)):
        if form.is_valid():
            with errors_on(form):
                return follow(start(**form.cleaned_data))
    context = {"bases": axioms.with_counts(), "learning": learning, "importing": importing}
    return render(request, "knowledge/list.html", context)


def overview(request: HttpRequest, knowledge_id: int) -> HttpResponse:
    knowledge = get_object_or_404(axioms.with_counts(), pk=knowledge_id)
    form = forms.ThresholdForm(request.POST or None, initial={"threshold": knowledge.threshold})
    if form.is_valid():
        with errors_on(form):
            axioms.set_threshold(knowledge, **form.cleaned_data)
            messages.success(request, "The threshold is saved.")
            return redirect("knowledge", knowledge_id)
    return _render(request, "overview", knowledge, form=form)


@require_POST
def delete(request: HttpRequest, knowledge_id: int) -> HttpResponse:
    axioms.delete_knowledge(get_object_or_404(Knowledge, pk=knowledge_id))
    return redirect("knowledge-bases")


def export(request: HttpRequest, knowledge_id: int) -> StreamingHttpResponse:
    lines = axioms.exported_lines(get_object_or_404(Knowledge, pk=knowledge_id))
    return download(lines, "axioms.txt", "text/plain")


def axiom_list(request: HttpRequest, knowledge_id: int) -> HttpResponse:
    knowledge = get_object_or_404(Knowledge, pk=knowledge_id)
    form, query = forms.NewAxiomForm(request.POST or None), request.GET.get("q", "")
    if form.is_valid():
        with errors_on(form):
            added = axioms.add_axiom(knowledge, **form.cleaned_data)
            messages.success(request, "The axiom is added.")
            return redirect("axiom", added.pk)
    rows = page_of(request, axioms.search(knowledge, query))
    return _render(request, "axioms", knowledge, rows=rows, query=query, form=form)


def axiom_page(request: HttpRequest, axiom_id: int) -> HttpResponse:
    stored = get_object_or_404(StoredAxiom, pk=axiom_id)
    form = forms.AxiomForm(request.POST or None, initial={"text": stored.text})
    if form.is_valid():
        with errors_on(form):
            is_off = {"off": True, "on": False}.get(request.POST.get("switch", ""))
            axioms.change_axiom(stored, form.cleaned_data["text"], is_off)
            messages.success(request, "The axiom is saved.")
            return redirect("axiom", axiom_id)
    examples = page_of(request, axioms.examples_behind(stored))
    return _render(request, "axiom", stored.knowledge, axiom=stored, form=form, examples=examples)


def try_sentence(request: HttpRequest, knowledge_id: int) -> HttpResponse:
    knowledge, found = get_object_or_404(Knowledge, pk=knowledge_id), None
    form = forms.TryForm(request.POST or None)
    if form.is_valid():
        with errors_on(form):
            job = tasks.start_try(knowledge, **form.cleaned_data)
            if job.state != JobState.DONE:
                return follow(job)
            found = job.result
    return _render(request, "try", knowledge, form=form, found=found)


def survey_list(request: HttpRequest, knowledge_id: int) -> HttpResponse:
    knowledge = get_object_or_404(Knowledge, pk=knowledge_id)
    form = forms.SurveyForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        with errors_on(form):
            return follow(tasks.start_survey(knowledge, **form.cleaned_data))
    done = surveys.complete_surveys().filter(knowledge=knowledge)
    return _render(request, "surveys", knowledge, form=form, surveys=done)


def survey_page(request: HttpRequest, survey_id: int) -> HttpResponse:
    survey = get_object_or_404(surveys.complete_surveys(), pk=survey_id)
    if request.method == "POST":
        survey.delete()
        return redirect("surveys", survey.knowledge_id)
    return _render(request, "survey", survey.knowledge, survey=survey)


def survey_export(request: HttpRequest, survey_id: int) -> StreamingHttpResponse:
    lines = surveys.json_lines(get_object_or_404(surveys.complete_surveys(), pk=survey_id))
    return download(lines, "mappings.jsonl", "application/jsonl")


def answer_list(request: HttpRequest, survey_id: int) -> HttpResponse:
    survey = get_object_or_404(surveys.complete_surveys(), pk=survey_id)
    answers = page_of(request, surveys.answers_in(survey, request.GET.dict()))
    return _render(request, "answers", survey.knowledge, survey=survey, answers=answers)


def answer_page(request: HttpRequest, answer_id: int) -> HttpResponse:
    found = get_object_or_404(Mapped, pk=answer_id)
    return _render(request, "answer", found.survey.knowledge, found=found)


def evaluation_list(request: HttpRequest, knowledge_id: int) -> HttpResponse:
    knowledge = get_object_or_404(Knowledge, pk=knowledge_id)
    form = forms.EvaluationForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        with errors_on(form):
            return follow(tasks.start_evaluation(knowledge, **form.cleaned_data))
    return _render(request, "evaluations", knowledge, form=form)


def evaluation_page(request: HttpRequest, evaluation_id: int) -> HttpResponse:
    evaluation = get_object_or_404(Evaluation, pk=evaluation_id)
    return _render(request, "evaluation", evaluation.knowledge, evaluation=evaluation)


def evaluation_export(request: HttpRequest, evaluation_id: int, kind: str) -> StreamingHttpResponse:
    evaluation = get_object_or_404(Evaluation, pk=evaluation_id)
    if kind not in ("csv", "json"):
        raise Http404
    text = renderings.EVALUATION_FORMATS[kind](evaluation.result)
    return download(
        [text], f"evaluation.{kind}", "text/csv" if kind == "csv" else "application/json"
    )


def download(parts: Iterable[str], name: str, kind: str) -> StreamingHttpResponse:
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return StreamingHttpResponse(parts, f"{kind}; charset=utf-8", headers=headers)


def _render(
    request: HttpRequest, page: str, knowledge: Knowledge, **context: object
) -> HttpResponse:
    context |= {"knowledge": knowledge, "shown": renderings}
    return render(request, f"knowledge/{page}.html", context)
