"""Raters' pages and the reading of their forms, shared by the real thing and the preview."""

import json
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from django.http import HttpResponse, QueryDict
from django.template.loader import render_to_string
from markupsafe import Markup

from metaeval import sql
from metaeval.studies.criteria import load_criteria
from metaeval.studies.models import Study, Task
from metaeval.studies.screens import Cell, Screen, screens_of

MAX_POINTS_IN_A_ROW = 28  # more do not fit side by side on a laptop


@dataclass
class Page:
    """A page to draw once the study's lock is given back and its transaction has committed."""

    template: str
    context: dict[str, Any]
    status: int = 200

    def respond(self, study: Study, action: str, *, preview: bool = False) -> HttpResponse:
        shared = {"study": study, "action": action, "preview": preview, "notice": "", "code": None}
        html = render_to_string(f"rating/{self.template}.html", shared | self.context)
        return HttpResponse(html, status=self.status, headers={"Cache-Control": "no-store"})


def task_page(
    study: Study, task: Task, screen: Screen, answered: int, kept: dict[Cell, int] | None = None
) -> Page:
    """`kept` has the scores of a form that came back incomplete."""
    points = [point for at in screen.criteria for point in study.scales[at].points]
    scales = sql.as_json(study.criteria)

    def cells(row: int) -> Markup:
        chosen = () if kept is None else tuple(kept.get((row, at)) for at in screen.criteria)
        return _cells(scales, row, screen.criteria, chosen)

    context = {
        "task": task,
        "item": task.item,
        "screen": screen,
        # Only the texts go to the template, so that no system's name can reach the page.
        "texts": [task.item.shown[systems[0]] for systems in task.rows],
        "cells": cells,
        "answered": answered,
        "side_by_side": len(screen.rows) > 1 and len(points) <= MAX_POINTS_IN_A_ROW,
        # One key cannot say 10 or -2, and typing those would score other cells by mistake.
        "digit_keys": all(0 <= point <= 9 for point in points),
        "kept": kept,
    }
    return Page("task", context)


@lru_cache(maxsize=512)
def _cells(scales: str, row: int, criteria: range, chosen: tuple[int | None, ...]) -> Markup:
    """Most of a page, and the same for every item, so it is drawn once."""
    context = {"scales": load_criteria(json.loads(scales)), "row": row, "criteria": criteria}
    return Markup(render_to_string("rating/cells.html", context | {"chosen": chosen}))


def posted_screen(study: Study, task: Task, form: QueryDict) -> Screen | None:
    return next((s for s in screens_of(study, task) if str(s.number) == form.get("screen")), None)


def posted_scores(study: Study, screen: Screen, form: QueryDict) -> dict[Cell, int]:
    """The screen's cells that hold a point of their scale."""
    points = [{str(point): point for point in scale.points} for scale in study.scales]
    posted = {(row, at): form.get(f"s{row}_{at}", "") for row, at in screen.cells}
    return {cell: points[cell[1]][text] for cell, text in posted.items() if text in points[cell[1]]}
