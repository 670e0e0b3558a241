"""What a worker does for running studies while nobody watches."""

from datetime import timedelta

from django.db.models import Exists, OuterRef
from django.utils import timezone

from metaeval.jobs.models import Job
from metaeval.jobs.recurring import start_again
from metaeval.studies.models import ProlificStudy, Rater, Study, StudyState
from metaeval.studies.quality.findings import needs_assessment

SYNC_EVERY = timedelta(minutes=1)
IDLE_SYNC_EVERY = timedelta(hours=1)
ASSESS_EVERY = timedelta(seconds=30)
ASSESSMENT_REST = 10  # times as long as the last one took, so that raters keep the processor


def start_due_jobs() -> None:
    for twin in ProlificStudy.objects.exclude(remote_id="").select_related("study"):
        if _sync_is_due(twin):
            start_again(
                "prolific", f"Sync {twin.study.name} with Prolific", {"study_id": twin.study_id}
            )
    rated = Exists(Rater.objects.filter(study=OuterRef("pk"), answers__gt=0))
    for study in Study.objects.filter(rated).only("name", "revision", "lease_minutes", "exclusion"):
        if needs_assessment(study) and _has_rested(study):
            start_again("quality", f"Assess the raters of {study.name}", {"study_id": study.pk})


def _sync_is_due(twin: ProlificStudy) -> bool:
    is_open = twin.study.state == StudyState.OPEN
    is_over = twin.status == "COMPLETED"
    if (is_over and not is_open) or not twin.study.token_path.exists():
        return False
    is_live = twin.status == "ACTIVE" or (is_open and not is_over)
    pause = SYNC_EVERY if is_live else IDLE_SYNC_EVERY
    return twin.tried_at is None or timezone.now() - twin.tried_at >= pause


def _has_rested(study: Study) -> bool:
    last = Job.objects.filter(kind="quality", parameters={"study_id": study.pk}).first()
    if last is None or last.finished_at is None:
        return True
    took = timedelta(seconds=last.result["seconds"] if last.result else 0)
    return timezone.now() - last.finished_at >= max(ASSESS_EVERY, ASSESSMENT_REST * took)
