"""Storing raters' scores. Every function here that writes needs the study's lock."""

from django.db.models import QuerySet
from django.utils import timezone

from metaeval import sql
from metaeval.studies.assignment import lease_end, release
from metaeval.studies.models import Rater, Study, StudyState, Task, TaskState
from metaeval.studies.screens import Cell

SAVE_SCORES = """
    UPDATE studies_task
    SET scores = %s, score_count = %s, state = %s, held_until = %s, answered_at = %s WHERE id = %s
"""
COUNT_ANSWER = "UPDATE studies_item SET answers = answers + 1, taken = taken + %s WHERE id = %s"
SET_PLACE = """
    UPDATE studies_task SET place = (SELECT answers FROM studies_item WHERE id = %s) WHERE id = %s
"""


def store_scores(study: Study, rater: Rater, task: Task, scores: dict[Cell, int]) -> None:
    """Store cells that were empty. The last of them answers the task, however late it comes."""
    task.scores = task.scores or [[None] * len(study.criteria) for _ in task.rows]
    for (row, criterion), score in scores.items():
        task.scores[row][criterion] = score
    task.score_count += len(scores)
    if task.score_count == len(task.rows) * len(study.criteria):
        _answer(study, rater, task)
    stored = (sql.as_json(task.scores), task.score_count, str(task.state))
    sql.execute(SAVE_SCORES, *stored, lease_end(study), task.answered_at, task.pk)


def place_answers_kept_while_closed(study: Study) -> None:
    for task in study.tasks.filter(state=TaskState.ANSWERED, place=None).order_by("answered_at"):
        _give_place(task)


def counted_tasks(study: Study) -> QuerySet[Task]:
    """The answers that results rest on: each item's first `raters_per_item`."""
    return study.tasks.filter(place__lte=study.raters_per_item)


def _answer(study: Study, rater: Rater, task: Task) -> None:
    if study.state == StudyState.CLOSED:  # its results stay as they are
        release(Task.objects.filter(pk=task.pk))
    else:
        _give_place(task)
    task.state, task.answered_at = TaskState.ANSWERED, timezone.now()
    rater.answers += 1
    sql.execute("UPDATE studies_rater SET answers = answers + 1 WHERE id = %s", rater.pk)


def _give_place(task: Task) -> None:
    newly_taken = int(task.state != TaskState.HELD)
    sql.execute(COUNT_ANSWER, newly_taken, task.item_id)
    sql.execute(SET_PLACE, task.item_id, task.pk)
