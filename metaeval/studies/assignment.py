"""Who rates which item. Every function here needs the study's lock."""

import random
from datetime import datetime, timedelta

from django.db.models import Exists, F, OuterRef, QuerySet
from django.utils import timezone

from metaeval.studies.models import Item, Rater, Study, Task, TaskState, new_draw


def held_task(study: Study, rater: Rater) -> Task | None:
    """The task in the rater's hands, with its lease renewed."""
    task = Task.objects.select_related("item").filter(rater=rater, state=TaskState.HELD).first()
    if task:
        Task.objects.filter(pk=task.pk).update(held_until=lease_end(study))
    return task


def claim_task(study: Study, rater: Rater) -> Task | None:
    """Reserve a place on the least taken item that the rater, who holds none, has not answered."""
    item = _free_item(study, rater)
    if item is None and release_overdue(study):
        item = _free_item(study, rater)
    if item is None:
        return None
    # A new draw mixes the items, so that raters do not meet them in the same blocks.
    Item.objects.filter(pk=item.pk).update(taken=F("taken") + 1, draw=new_draw())
    task = item.earlier_task and Task.objects.get(rater=rater, item=item)  # type: ignore[attr-defined]
    task = task or Task(study=study, rater=rater, item=item, rows=shuffled_rows(item))
    task.state, task.held_until = TaskState.HELD, lease_end(study)
    task.save()
    return task


def has_room(study: Study) -> bool:
    free = study.items.filter(taken__lt=study.raters_per_item)
    return free.exists() or (release_overdue(study) and free.exists())


def release_overdue(study: Study) -> bool:
    """Give back the places of abandoned tasks; returns whether there were any."""
    return release(study.tasks.filter(held_until__lte=timezone.now()))


def release(tasks: QuerySet[Task]) -> bool:
    held = list(tasks.filter(state=TaskState.HELD).values_list("pk", "item_id"))
    for task_id, item_id in held:
        Task.objects.filter(pk=task_id).update(state=TaskState.RELEASED)
        Item.objects.filter(pk=item_id).update(taken=F("taken") - 1)
    return bool(held)


def shuffled_rows(item: Item, shuffler: random.Random | None = None) -> list[list[str]]:
    """One row for each distinct text, naming the systems that wrote it."""
    systems_by_text: dict[str, list[str]] = {}
    for system, text in item.shown.items():
        systems_by_text.setdefault(text, []).append(system)
    rows = list(systems_by_text.values())
    (shuffler or random).shuffle(rows)
    return rows


def lease_end(study: Study) -> datetime:
    return timezone.now() + timedelta(minutes=study.lease_minutes)


def _free_item(study: Study, rater: Rater) -> Item | None:
    own = Task.objects.filter(rater=rater, item=OuterRef("pk"))
    free = Item.objects.filter(
        ~Exists(own.filter(state=TaskState.ANSWERED)), study=study, taken__lt=study.raters_per_item
    )
    return free.annotate(earlier_task=Exists(own)).order_by("taken", "draw").first()
