import json

from django.contrib import messages
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from metaeval.errors import InputError
from metaeval.experiments import choosing, forms, pipeline, results, tasks
from metaeval.experiments.models import Pair, Run
from metaeval.formats.spreadsheets import EXCEL_ENCODING
from metaeval.forms import errors_on
from metaeval.jobs import lifecycle
from metaeval.jobs.models import JobState
from metaeval.jobs.views import follow
from metaeval.paging import page_of

CHANGES = {"stop": pipeline.stop, "resume": pipeline.resume, "regenerate": pipeline.regenerate}


def runs() -> QuerySet[Run]:
    return Run.objects.select_related("corpus").prefetch_related("stages__job")


def run_list(request: HttpRequest) -> HttpResponse:
    form = forms.RunForm(request.POST or None)
    if form.is_valid():
        with errors_on(form):
            return redirect("run", pipeline.start_run(**form.cleaned_data).pk)
    context = {"runs": runs(), "state_of": pipeline.state_of, "form": form}
    return render(request, "experiments/list.html", context)


def quick_look(request: HttpRequest) -> HttpResponse:
    if run := Run.objects.filter(name=tasks.QUICK_LOOK).first():
        return redirect("run", run.pk)
    if request.method == "POST":
        try:
            return follow(tasks.start_quick_look())
        except InputError as error:
            messages.error(request, str(error))
    return redirect("runs")


def run_page(request: HttpRequest, run_id: int) -> HttpResponse:
    run = get_object_or_404(runs(), pk=run_id)
    jobs = [stage.job for stage in run.stages.all() if stage.job and not stage.is_done]
    return _render(
        request,
        "overview",
        run,
        problems=pipeline.problems_of(run),
        lacks_worker=any(map(lifecycle.lacks_worker, jobs)),
        measures=results.table_of(run, "measures"),
        detector=results.table_of(run, "detector"),
        settings=json.dumps(run.settings, indent=2),
    )


@require_POST
def change(request: HttpRequest, run_id: int, verb: str) -> HttpResponse:
    run = get_object_or_404(Run, pk=run_id)
    if verb == "delete":
        pipeline.delete_run(run)
        return redirect("runs")
    if verb not in CHANGES:
        raise Http404
    CHANGES[verb](run)
    return redirect("run", run_id)


def pair_list(request: HttpRequest, run_id: int) -> HttpResponse:
    run, form = get_object_or_404(runs(), pk=run_id), forms.PairForm(request.POST or None)
    if form.is_valid():
        with errors_on(form):
            return follow(tasks.start_adding_pair(run, **form.cleaned_data))
    query = request.GET.get("q", "")
    pairs = page_of(request, choosing.search_pairs(run, query))
    chosen = set(map(tuple, run.chosen_pairs))
    return _render(request, "pairs", run, pairs=pairs, form=form, query=query, chosen=chosen)


@require_POST
def reject_pair(request: HttpRequest, pair_id: int) -> HttpResponse:
    pair = get_object_or_404(Pair, pk=pair_id)
    choosing.set_rejected(pair, request.POST.get("rejected") == "yes")
    page = redirect("run-pairs", pair.run_id).url
    return redirect(f"{page}?{request.GET.urlencode()}#pair-{pair.pk}")


def sentence_list(request: HttpRequest, run_id: int) -> HttpResponse:
    run = get_object_or_404(runs(), pk=run_id)
    if request.GET.get("format") == "csv":
        headers = {"Content-Disposition": 'attachment; filename="outputs.csv"'}
        reply = HttpResponse("".encode(EXCEL_ENCODING), "text/csv; charset=utf-8", headers=headers)
        results.write_outputs(results.outputs_of(run), reply)  # type: ignore[arg-type]
        return reply
    query = request.GET.get("q", "").replace("\0", "").strip().lower()
    found = results.generated_in(run).filter(verb__startswith=query)
    rows = page_of(request, found)
    return _render(request, "sentences", run, rows=rows, query=query, texts_of=results.texts_of)


def playground(request: HttpRequest, run_id: int) -> HttpResponse:
    run, sweep = get_object_or_404(runs(), pk=run_id), None
    example = dict(zip(("verb", "fit"), (run.chosen_pairs or [[]])[0], strict=False))
    form = forms.PairForm(request.POST or None, initial=example)
    if form.is_valid():
        with errors_on(form):
            job = tasks.start_sweep(run, **form.cleaned_data)
            if job.state != JobState.DONE:
                return follow(job)
            sweep = job.result
    return _render(request, "playground", run, form=form, sweep=sweep)


def gold_study(request: HttpRequest, run_id: int) -> HttpResponse:
    run = get_object_or_404(runs(), pk=run_id)
    form = forms.GoldStudyForm(
        request.POST or None, initial={"name": run.name, "gold": run.gold_id}
    )
    if form.is_valid():
        with errors_on(form):
            return follow(tasks.start_gold_study(run, **form.cleaned_data))
    return _render(request, "study", run, form=form, has_gold=forms.LABELLED.exists())


def _render(request: HttpRequest, page: str, run: Run, **context: object) -> HttpResponse:
    context |= {"run": run, "state": pipeline.state_of(run)}
    return render(request, f"experiments/{page}.html", context)
