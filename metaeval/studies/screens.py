"""How a task's cells are spread over screens."""

from dataclasses import dataclass
from itertools import product

from metaeval.studies.criteria import AGREEMENT_SCALE, Criterion
from metaeval.studies.models import ControlKind, Layout, Study, Task

Cell = tuple[int, int]  # row, criterion
Scores = dict[Cell, int | None]  # None: "cannot judge"


@dataclass(frozen=True)
class Screen:
    number: int  # from 0
    count: int
    rows: range
    criteria: range

    @property
    def cells(self) -> list[Cell]:
        return list(product(self.rows, self.criteria))


def scales_of(study: Study, task: Task) -> list[Criterion]:
    return [AGREEMENT_SCALE] if task.kind == ControlKind.NONSENSE else study.scales


def screens_of(study: Study, task: Task) -> list[Screen]:
    rows, criteria = range(len(task.rows)), range(len(scales_of(study, task)))
    if study.layout == Layout.OUTPUT:
        return [Screen(row, len(rows), rows[row : row + 1], criteria) for row in rows]
    if study.layout == Layout.CRITERION:
        return [Screen(at, len(criteria), rows, criteria[at : at + 1]) for at in criteria]
    return [Screen(0, 1, rows, criteria)]


def screens_stored(task: Task, screen: Screen) -> int:
    """Screens are stored in order, and all of a task's have as many cells as this one."""
    return task.score_count // (len(screen.rows) * len(screen.criteria))


def next_screen(study: Study, task: Task) -> Screen:
    """For a task that is not answered yet."""
    screens = screens_of(study, task)
    return screens[screens_stored(task, screens[0])]
