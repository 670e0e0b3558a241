"""A study's ratings, outputs and raters as tables."""

import csv
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from functools import lru_cache
from itertools import chain
from typing import IO, Any

from django.db.models import QuerySet, Sum, TextChoices

from metaeval.formats.spreadsheets import as_text
from metaeval.studies.answers import counted_tasks
from metaeval.studies.models import Study, TaskState

Rows = Iterator[Sequence[object]]
Progress = Callable[[float], None]

CHUNK = 2000
SHORT_EXPORT_ITEMS = 1000
SHORT_EXPORT_RATINGS = 30_000


class Table(TextChoices):
    RATINGS = "ratings", "Ratings that count"
    ALL_RATINGS = "all-ratings", "All stored ratings"
    OUTPUTS = "outputs", "Outputs, as imported and as shown"
    RATERS = "raters", "Raters and completion codes"


def is_short_export(study: Study, table: str) -> bool:
    if table == Table.RATERS:
        return True
    if table == Table.OUTPUTS:
        return study.items.count() <= SHORT_EXPORT_ITEMS
    return study.tasks.aggregate(n=Sum("score_count", default=0))["n"] <= SHORT_EXPORT_RATINGS


def write_table(
    study: Study, table: str, file: IO[str], progress: Progress = lambda share: None
) -> None:
    if table == Table.OUTPUTS:
        header = "item system text shown prompt verb"
        rows = _outputs(study, progress)
    elif table == Table.RATERS:
        header = "rater code items_answered consented_at finished_at"
        rows = _raters(study)
    else:
        header = "item system rater criterion score output position seconds answered_at status"
        rows = _ratings(study, table == Table.ALL_RATINGS, progress)
    csv.writer(file).writerows(chain([header.split()], rows))


def in_chunks(rows: QuerySet[Any, Any], progress: Progress = lambda share: None) -> Iterator[Any]:
    """Models, or named tuples with a `pk`. No cursor stays open, so others write meanwhile."""
    total, done, last = rows.count(), 0, 0
    while chunk := list(rows.filter(pk__gt=last).order_by("pk")[:CHUNK]):
        yield from chunk
        done, last = done + len(chunk), chunk[-1].pk
        progress(done / max(total, done))


def _ratings(study: Study, everything: bool, progress: Progress) -> Rows:
    tasks = study.tasks.filter(score_count__gt=0) if everything else counted_tasks(study)
    fields = "pk item__key rater__participant rows scores state place started_at answered_at"
    criteria = [as_text(criterion.name) for criterion in study.scales]
    system_text = lru_cache(1024)(as_text)
    for task in in_chunks(tasks.values_list(*fields.split(), named=True), progress):
        item, rater = as_text(task.item__key), as_text(task.rater__participant)
        taken = task.answered_at and task.answered_at - task.started_at
        seconds = "" if taken is None else f"{taken.total_seconds():.1f}"
        about = (seconds, _moment(task.answered_at), _status(study, task))
        output_numbers = {row[0]: number for number, row in enumerate(sorted(task.rows), 1)}
        for position, (systems, scores) in enumerate(zip(task.rows, task.scores, strict=True), 1):
            rest = (as_text(f"{task.item__key}#{output_numbers[systems[0]]}"), position, *about)
            for system in map(system_text, systems):
                for criterion, score in zip(criteria, scores, strict=True):
                    if score is not None:
                        yield (item, system, rater, criterion, score, *rest)


def _status(study: Study, task: Any) -> str:
    if task.state != TaskState.ANSWERED:
        return "unfinished"
    if task.place is None:
        return "after close"
    if task.place > study.raters_per_item:
        return "surplus"
    return "simulated" if study.simulated else "counted"


def _outputs(study: Study, progress: Progress) -> Rows:
    for item in in_chunks(study.items.all(), progress):
        for system, shown in item.shown.items():
            cells = (item.key, system, item.outputs[system], shown, item.prompt, item.verb)
            yield [as_text(cell) for cell in cells]


def _raters(study: Study) -> Rows:
    for rater in in_chunks(study.raters.all()):
        times = map(_moment, (rater.consented_at, rater.finished_at))
        yield (as_text(rater.participant), rater.code, rater.answers, *times)


def _moment(moment: datetime | None) -> str:
    return moment.isoformat(timespec="seconds") if moment else ""
