"""Storing raters' scores. Every function here that writes needs the study's lock."""

from django.db.models import QuerySet
from django.utils import timezone

from metaeval.studies.assignment import lease_end
from metaeval.studies.models import Item, Rater, Study, StudyState, Task, TaskState
from metaeval.studies.screens import Cell


def store_scores(study: Study, rater: Rater, task: Task, scores: dict[Cell, int]) -> None:
    """Store cells that were empty. The last of them answers the task, however late it comes."""
    task.scores = task.scores or [[None] * len(study.criteria) for _ in task.rows]
    for (row, criterion), score in scores.items():
        task.scores[row][criterion] = score
    task.score_count += len(scores)
    changed = ["scores", "score_count"]
    if task.score_count < len(task.rows) * len(study.criteria):
        task.held_until = lease_end(study)
        changed += ["held_until"]
    else:
        _settle_place(study, task)
        task.state, task.answered_at = TaskState.ANSWERED, timezone.now()
        changed += ["place", "state", "answered_at"]
        rater.answers += 1
        rater.save(update_fields=["answers"])
    task.save(update_fields=changed)


def place_answers_kept_while_closed(study: Study) -> None:
    for task in study.tasks.filter(state=TaskState.ANSWERED, place=None).order_by("answered_at"):
        _settle_place(study, task)
        task.save(update_fields=["place"])


def counted_tasks(study: Study) -> QuerySet[Task]:
    """The answers that results rest on: each item's first `raters_per_item`."""
    return study.tasks.filter(place__lte=study.raters_per_item)


def _settle_place(study: Study, task: Task) -> None:
    placed = study.state != StudyState.CLOSED  # a closed study's results stay as they are
    was_held = task.state == TaskState.HELD
    if placed:
        task.place = task.item.answers + 1
    Item.objects.filter(pk=task.item_id).update(
        answers=task.item.answers + placed, taken=task.item.taken + placed - was_held
    )
