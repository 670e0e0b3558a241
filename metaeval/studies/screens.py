"""How a task's cells are spread over screens."""

from dataclasses import dataclass
from itertools import product

from metaeval.studies.models import Layout, Study, Task

Cell = tuple[int, int]  # row, criterion


@dataclass(frozen=True)
class Screen:
    number: int  # from 0
    count: int
    rows: range
    criteria: range

    @property
    def cells(self) -> list[Cell]:
        return list(product(self.rows, self.criteria))


def screens_of(study: Study, task: Task) -> list[Screen]:
    rows, criteria = range(len(task.rows)), range(len(study.criteria))
    if study.layout == Layout.OUTPUT:
        return [Screen(row, len(rows), rows[row : row + 1], criteria) for row in rows]
    if study.layout == Layout.CRITERION:
        return [Screen(at, len(criteria), rows, criteria[at : at + 1]) for at in criteria]
    return [Screen(0, 1, rows, criteria)]


def is_stored(task: Task, screen: Screen) -> bool:
    return bool(task.scores) and task.scores[screen.rows[0]][screen.criteria[0]] is not None


def next_screen(study: Study, task: Task) -> Screen:
    """For a task that is not answered yet."""
    return next(screen for screen in screens_of(study, task) if not is_stored(task, screen))
