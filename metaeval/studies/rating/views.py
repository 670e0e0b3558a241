"""Raters' requests. The signed token is the only credential: no cookie, and so no CSRF."""

from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods, require_safe

from metaeval.studies.answers import store_scores
from metaeval.studies.assignment import find_rater, find_task
from metaeval.studies.locking import locked_study
from metaeval.studies.models import Rater, Study, StudyState, Task, TaskState
from metaeval.studies.rating import identity, journey
from metaeval.studies.rating.pages import Page, posted_scores, posted_screen, task_page
from metaeval.studies.screens import is_stored, next_screen

REWORDED = "The study was changed while you were away, so that screen could not be stored."
ALREADY_STORED = "You had already answered that screen. Your first answer stands."


@login_not_required
@require_safe
def arrive(request: HttpRequest, key: str) -> HttpResponse:
    participant = identity.participant_in(request.GET)
    if participant:
        action = f"{request.path}{identity.token_for(key, participant)}/"
        return _respond(key, participant, QueryDict(), action)
    study = get_object_or_404(Study, key=key)
    # Only a draft has nobody who might be coming back for their code.
    is_draft = study.state == StudyState.DRAFT
    page = Page("stop", {"stop": journey.Stop.NOT_OPEN}) if is_draft else Page("identify", {})
    return page.respond(study, request.path)


@login_not_required
@csrf_exempt
@require_http_methods(["GET", "HEAD", "POST"])
def rate(request: HttpRequest, key: str, token: str) -> HttpResponse:
    return _respond(key, identity.participant_of(key, token), request.POST, request.path)


def _respond(key: str, participant: str, form: QueryDict, action: str) -> HttpResponse:
    try:
        with locked_study(key) as study:
            page = _act(study, participant, form)
    except Study.DoesNotExist as error:
        raise Http404 from error
    return page.respond(study, action)


def _act(study: Study, participant: str, form: QueryDict) -> Page:
    rater = find_rater(study, participant)
    if rater is None:
        return _admit(study, participant, form)
    if "task" in form:
        return _submit(study, rater, form)
    if form.get("consent") == "no" and not rater.tasks.exists():  # they went back to say so
        rater.delete()
        return Page("declined", {})
    has_begun = "start" in form or rater.answers or rater.tasks.exists()
    if has_begun or study.state != StudyState.OPEN:
        return _next_page(study, rater)
    return Page("instructions", {})


def _admit(study: Study, participant: str, form: QueryDict) -> Page:
    if form.get("consent") == "no":
        return Page("declined", {})
    if stop := journey.stop_for_newcomer(study):
        return Page("stop", {"stop": stop})
    if form.get("consent") != "yes":
        return Page("consent", {"notice": REWORDED if "task" in form else ""})
    Rater.objects.create(study=study, participant=participant)
    return Page("instructions", {})


def _submit(study: Study, rater: Rater, form: QueryDict) -> Page:
    task_id = str(form["task"])
    task = find_task(rater, int(task_id)) if task_id.isdecimal() and len(task_id) < 19 else None
    screen = posted_screen(study, task, form) if task else None
    if task is None or screen is None:
        return _next_page(study, rater, "That screen was out of date, so it was not stored.")
    scores = posted_scores(study, screen, form)
    if is_stored(task, screen):
        differs = any(task.scores[row][at] != score for (row, at), score in scores.items())
        return _next_page(study, rater, ALREADY_STORED if differs else "")
    if len(scores) < len(screen.cells):
        return task_page(study, task, screen, rater.answers, kept=scores)
    was_held = task.state == TaskState.HELD
    store_scores(study, rater, task, scores)
    if task.state == TaskState.RELEASED:  # let a late rater finish what they began
        return task_page(study, task, next_screen(study, task), rater.answers)
    return _next_page(study, rater, may_hold_task=not was_held or task.state == TaskState.HELD)


def _next_page(study: Study, rater: Rater, notice: str = "", *, may_hold_task: bool = True) -> Page:
    step = journey.next_step(study, rater, may_hold_task=may_hold_task)
    if isinstance(step, Task):
        page = task_page(study, step, next_screen(study, step), rater.answers)
        code = rater.code if rater.finished_at else None  # they finished before work was added
    else:
        page = Page("stop", {"stop": step, "answered": rater.answers})
        code = journey.completion_code(rater, step)
    page.context |= {"notice": notice, "code": code}
    return page
