"""The raters' pages for a researcher to try. Nothing is stored: the form carries the position."""

import random

from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404
from django.views.decorators.csrf import csrf_exempt

from metaeval.studies.assignment import shuffled_rows
from metaeval.studies.models import Study, Task
from metaeval.studies.rating.journey import Stop
from metaeval.studies.rating.pages import Page, posted_scores, posted_screen, task_page
from metaeval.studies.screens import screens_of


@csrf_exempt
def preview(request: HttpRequest, study_id: int) -> HttpResponse:
    study = get_object_or_404(Study, pk=study_id)
    return _page(study, request.POST).respond(study, request.path, preview=True)


def _page(study: Study, form: QueryDict) -> Page:
    if "consent" in form:
        return Page("instructions" if form["consent"] == "yes" else "declined", {})
    if "start" in form:
        return _first_screen(study, 0)
    posted = str(form.get("task", ""))
    task = _task(study, int(posted)) if posted.isdecimal() and len(posted) < 9 else None
    screen = posted_screen(study, task, form) if task else None
    if task is None or screen is None:
        return Page("consent", {})
    scores = posted_scores(study, screen, form)
    if len(scores) < len(screen.cells):
        return task_page(study, task, screen, task.pk, kept=scores)
    if screen.number + 1 < screen.count:
        return task_page(study, task, screens_of(study, task)[screen.number + 1], task.pk)
    return _first_screen(study, task.pk + 1)


def _first_screen(study: Study, answered: int) -> Page:
    task = _task(study, answered)
    if task:
        return task_page(study, task, screens_of(study, task)[0], answered)
    stop = Stop.CAPPED if answered >= study.items_per_rater else Stop.NOTHING_LEFT
    return Page("stop", {"stop": stop, "answered": answered, "code": "PREVIEW"})


def _task(study: Study, answered: int) -> Task | None:
    """An unsaved task whose id is the number of items before it."""
    item = study.items.order_by("pk")[answered : answered + 1].first()
    if item is None or answered >= study.items_per_rater:
        return None
    return Task(pk=answered, item=item, rows=shuffled_rows(item, random.Random(item.pk)))
