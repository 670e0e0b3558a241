"""The first migration finds its functions here too."""

from metaeval.studies.models.items import (
    ATTENTION,
    TRAINING,
    Batch,
    Control,
    ControlKind,
    Item,
    Upload,
    new_draw,
    upload_path,
)
from metaeval.studies.models.platforms import Invitation, ProlificStudy
from metaeval.studies.models.raters import (
    ENDED,
    IN_PROGRESS,
    Assessment,
    Decision,
    Outcome,
    Rater,
    Submission,
    Withdrawal,
    new_code,
)
from metaeval.studies.models.studies import Layout, Study, StudyState, new_key
from metaeval.studies.models.tasks import Task, TaskState

__all__ = [
    "ATTENTION",
    "ENDED",
    "IN_PROGRESS",
    "TRAINING",
    "Assessment",
    "Batch",
    "Control",
    "ControlKind",
    "Decision",
    "Invitation",
    "Item",
    "Layout",
    "Outcome",
    "ProlificStudy",
    "Rater",
    "Study",
    "StudyState",
    "Submission",
    "Task",
    "TaskState",
    "Upload",
    "Withdrawal",
    "new_code",
    "new_draw",
    "new_key",
    "upload_path",
]
