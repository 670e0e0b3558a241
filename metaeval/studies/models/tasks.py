"""Raters' tasks and their answers."""

from django.db import models
from django.db.models import Q
from django.utils import timezone

from metaeval.studies.models.items import Control, Item
from metaeval.studies.models.raters import Rater
from metaeval.studies.models.studies import Study


class TaskState(models.TextChoices):
    HELD = "held"
    RELEASED = "released"  # its lease ran out and its place went back; it can still be answered
    ANSWERED = "answered"
    WITHDRAWN = "withdrawn"  # in no result or export, until it is deleted or taken back


class Task(models.Model):
    """One item, or else one control, in the hands of one rater, and their answer."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="tasks", db_index=False)
    rater = models.ForeignKey(Rater, models.CASCADE, related_name="tasks", db_index=False)
    item = models.ForeignKey(Item, models.CASCADE, related_name="tasks", db_index=False, null=True)
    control = models.ForeignKey(
        Control, models.CASCADE, related_name="tasks", db_index=False, null=True
    )
    state = models.CharField(max_length=20, choices=TaskState, default=TaskState.HELD)
    rows = models.JSONField()  # in the order shown; each row lists the systems that share its text
    scores = models.JSONField(default=list)  # [row][criterion]; null if to come or not judged
    score_count = models.PositiveIntegerField(default=0)  # cells answered, a screen after another
    unjudged = models.PositiveIntegerField(default=0)  # those of them that say "cannot judge"
    comment = models.TextField(blank=True, default="")
    misses = models.PositiveIntegerField(default=0)  # tries at a control that failed
    # The item's first answer has arrival 1. Places number the same answers without those of
    # excluded raters, and an answer counts if its place is within raters_per_item.
    # An answer that is sent while the study is closed has neither until it reopens.
    # A withdrawn answer keeps its old arrival, only to show that it had one.
    arrival = models.PositiveIntegerField(null=True)
    place = models.PositiveIntegerField(null=True)
    started_at = models.DateTimeField(default=timezone.now)
    held_until = models.DateTimeField()
    answered_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["rater", "item"], name="one_task_a_rater_and_item"),
            models.UniqueConstraint(
                fields=["control", "rater"],
                condition=Q(control__isnull=False),
                name="one_task_a_rater_and_control",
            ),
            models.UniqueConstraint(fields=["item", "place"], name="one_answer_a_place"),
            models.UniqueConstraint(
                fields=["rater"], condition=Q(state="held"), name="one_held_task_a_rater"
            ),
        ]
        indexes = [models.Index(fields=["study", "state"], name="tasks_by_state")]

    @property
    def kind(self) -> str:
        """That of its control; empty for an item."""
        return self.control.kind if self.control_id and self.control else ""
