"""Storing raters' scores. Every function here that writes needs the study's lock."""

from collections.abc import Collection

from django.db.models import F, QuerySet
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
    UPDATE studies_task SET
        place = (SELECT answers FROM studies_item WHERE id = %s),
        arrival = (SELECT COUNT(arrival) + 1 FROM studies_task WHERE item_id = %s)
    WHERE id = %s
"""
RENUMBER = (
    "UPDATE studies_task SET place = NULL WHERE item_id IN ({items})",  # or two might share one
    """
    UPDATE studies_task SET arrival = new.arrival, place = new.place
    FROM (
        SELECT
            task.id,
            ROW_NUMBER() OVER (PARTITION BY item_id ORDER BY arrival) AS arrival,
            CASE WHEN NOT excluded THEN
                ROW_NUMBER() OVER (PARTITION BY item_id, excluded ORDER BY arrival)
            END AS place
        FROM studies_task task JOIN studies_rater rater ON rater.id = rater_id
        WHERE item_id IN ({items}) AND arrival IS NOT NULL
    ) AS new
    WHERE studies_task.id = new.id
    """,
    """
    UPDATE studies_item SET
        answers = (SELECT COUNT(place) FROM studies_task WHERE item_id = studies_item.id),
        taken = (
            SELECT COUNT(*) FROM studies_task
            WHERE item_id = studies_item.id AND (place IS NOT NULL OR state = 'held')
        )
    WHERE id IN ({items})
    """,
)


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
    """The answers that results rest on: each item's first `raters_per_item`.

    Excluded raters' answers, checks, gold and practice have no place, and so never count.
    """
    return study.tasks.filter(place__lte=study.raters_per_item)


def tasks_with_excluded(study: Study) -> QuerySet[Task]:
    """The answers that would count had nobody been excluded."""
    return study.tasks.filter(arrival__lte=study.raters_per_item)


def renumber(study: Study, item_ids: Collection[int]) -> None:
    """Put items' places and counts right, once answers were excluded, restored or deleted."""
    for chunk in (sorted(item_ids)[at : at + 500] for at in range(0, len(item_ids), 500)):
        marks = ", ".join(["%s"] * len(chunk))
        for statement in RENUMBER:
            sql.execute(statement.format(items=marks), *chunk)
    Study.objects.filter(pk=study.pk).update(revision=F("revision") + 1)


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
    sql.execute(SET_PLACE, task.item_id, task.item_id, task.pk)
