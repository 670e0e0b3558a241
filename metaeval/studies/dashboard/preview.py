"""The raters' pages for a researcher to try. Nothing is stored: the form carries the position."""

import random

from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404
from django.views.decorators.csrf import csrf_exempt

from metaeval.studies.assignment import shuffled_rows
from metaeval.studies.models import TRAINING, Control, ControlKind, Study, Task
from metaeval.studies.platforms.link import WayBack
from metaeval.studies.quality.controls import checks_for, shuffled_texts
from metaeval.studies.rating import pages
from metaeval.studies.rating.journey import Stop
from metaeval.studies.rating.pages import Page
from metaeval.studies.screens import screens_of


@csrf_exempt
def preview(request: HttpRequest, study_id: int) -> HttpResponse:
    study = get_object_or_404(Study, pk=study_id)
    return Preview(study).page(request.POST).respond(study, request.path, preview=True)


class Preview:
    """Training comes first, then an item, then one rater's checks, then the other items."""

    def __init__(self, study: Study) -> None:
        self.study = study
        self.training = list(study.controls.filter(kind__in=TRAINING).order_by("kind", "pk"))
        self.opening: list[Control | None] = [*self.training, None]
        self.opening += checks_for(study, random.Random(0))

    def page(self, form: QueryDict) -> Page:
        study = self.study
        if form.get("consent") == "yes" and study.quality.questions:
            return Page("background", {"kept": None})
        if "consent" in form or "background" in form:
            return Page("declined" if form.get("consent") == "no" else "instructions", {})
        if "start" in form:
            return self._first_screen(_position(form, "start") or 0)
        position = _position(form, "task")
        task = None if position is None else self._task(position)
        screen = pages.posted_screen(study, task, form) if task else None
        if task is None or screen is None:
            return Page("consent", {})
        scores = pages.posted_scores(study, task, screen, form)
        if len(scores) < len(screen.cells):
            return pages.task_page(study, task, screen, self._done(task.pk), kept=scores)
        if screen.number + 1 < screen.count:
            following = screens_of(study, task)[screen.number + 1]
            return pages.task_page(study, task, following, self._done(task.pk))
        if task.kind == ControlKind.PRACTICE:  # only the last screen's scores are known here
            criteria = range(len(study.criteria))
            task.scores = [
                [scores.get((row, at)) for at in criteria] for row in range(len(task.rows))
            ]
            return pages.feedback_page(study, task)
        return self._first_screen(task.pk + 1)

    def _first_screen(self, position: int) -> Page:
        study, done = self.study, self._done(position)
        if task := self._task(position):
            return pages.task_page(study, task, screens_of(study, task)[0], done)
        stop = (
            Stop.CAPPED if done >= study.items_per_rater + study.check_count else Stop.NOTHING_LEFT
        )
        return Page("stop", {"stop": stop, "answered": done, "way": WayBack("PREVIEW")})

    def _done(self, position: int) -> int:
        return max(0, position - len(self.training))

    def _task(self, position: int) -> Task | None:
        """An unsaved task whose id is its position."""
        study, chance = self.study, random.Random(position)
        if position < len(self.opening) and (control := self.opening[position]):
            return Task(pk=position, control=control, rows=shuffled_texts(study, control, chance))
        before = max(0, position - len(self.opening) + 1)
        item = study.items.order_by("pk")[before : before + 1].first()
        if item is None or before >= study.items_per_rater:
            return None
        return Task(pk=position, item=item, rows=shuffled_rows(item, chance))


def _position(form: QueryDict, name: str) -> int | None:
    posted = str(form.get(name, ""))
    return int(posted) if posted.isdecimal() and len(posted) < 9 else None
