"""Starting, continuing and stopping runs."""

import json
import shutil
from collections.abc import Iterable
from dataclasses import replace

import msgspec
from django.db import transaction
from django.db.models import F, Q

from generation.settings import SIZES, Settings
from metaeval.corpora.models import Corpus
from metaeval.errors import InputError
from metaeval.experiments import extras
from metaeval.experiments.choosing import gold_metaphors
from metaeval.experiments.models import Pair, Run, Stage
from metaeval.experiments.plan import plan_run
from metaeval.jobs import lifecycle
from metaeval.jobs.models import Job, JobState

GPU_KINDS = ("train", "generate")


def require_models() -> None:
    extras.require_models("gensim", "safetensors", "spacy", "torch", purpose="Generation")


def settings_of(size: str, seed: int, epsilon: float) -> Settings:
    base = SIZES[size]
    return replace(
        base,
        sampling=replace(base.sampling, seed=seed),
        cbow=replace(base.cbow, seed=seed),
        training=replace(base.training, seed=seed),
        epsilon=epsilon,
    )


def start_run(
    name: str,
    corpus: Corpus,
    size: str = "small",
    *,
    gold: Corpus | None = None,
    verbs: Iterable[str] = (),
    seed: int = 0,
    epsilon: float = 0.6,
) -> Run:
    """The sample favours `verbs` and the verbs of `gold`. The same call again resumes the run."""
    require_models()
    if not 0 < len(name) <= 100 or not name.isprintable():
        raise InputError("A run needs a name of 1 to 100 printable characters.")
    if not -1 <= epsilon <= 1:
        raise InputError("Epsilon is a cosine, from -1 to 1.")
    wanted = {verb.strip().lower() for verb in verbs} - {""}
    if gold:
        wanted |= {label.parts[1].lower() for label in gold_metaphors(gold)}
    settings = msgspec.to_builtins(settings_of(size, seed, epsilon))
    fields = {"corpus": corpus, "size": size, "wanted_verbs": sorted(wanted)}
    run, _ = Run.objects.get_or_create(
        name=name, defaults=fields | {"settings": settings, "gold": gold}
    )
    same_settings = run.options == msgspec.convert(settings, Settings)
    if not same_settings or any(getattr(run, field) != value for field, value in fields.items()):
        raise InputError(
            f"There is already a run named '{name}', with other settings. Choose another name."
        )
    resume(run)
    return run


def advance(run: Run) -> None:
    """Start every stage whose inputs are done. Safe to call at any time, from any process."""
    with transaction.atomic():
        locked = Run.objects.select_for_update().filter(pk=run.pk).first()  # SQLite: by BEGIN
        if locked is None:  # it was deleted meanwhile
            return
        run = locked
        stages = _planned_stages(run)
        if stages["pairs"].is_done and not run.pairs.exists():
            found = json.loads((stages["pairs"].folder / "pairs.json").read_text())
            Pair.objects.bulk_create((Pair(run=run, **pair) for pair in found), batch_size=1000)
        ready = [s for s in stages.values() if all(stages[role].is_done for role in s.inputs)]
        jobs = [_job_for(s) for s in ready if not (run.stopped or s.is_done or s.job_id)]
    for job in jobs:
        lifecycle.enqueue(job)


def resume(run: Run) -> None:
    """Try failed and cancelled stages again. A training goes on from its checkpoint."""
    Run.objects.filter(pk=run.pk).update(stopped=False)
    given_up = Q(job__state=JobState.FAILED) | Q(job__cancel_requested=True)
    run.stages.filter(given_up, seconds=None).update(job=None)
    advance(run)


def regenerate(run: Run) -> None:
    """Choose the pairs afresh, after some were rejected or added."""
    Run.objects.filter(pk=run.pk).update(revision=F("revision") + 1)
    resume(run)
    _cancel_unwanted_jobs()


def set_gold(run: Run, gold: Corpus) -> None:
    Run.objects.filter(pk=run.pk).update(gold=gold)
    advance(run)


def stop(run: Run) -> None:
    Run.objects.filter(pk=run.pk).update(stopped=True)
    _cancel_unwanted_jobs()


def delete_run(run: Run) -> None:
    """Also removes the stages that no run needs any more, with their models."""
    stop(run)
    run.delete()
    for stage in Stage.objects.filter(runs=None):
        shutil.rmtree(stage.home, ignore_errors=True)
        stage.delete()


def state_of(run: Run) -> str:
    states = {stage.state for stage in run.stages.all()}
    if states == {JobState.DONE} and run.result_of("measures"):
        return JobState.DONE
    if states & {JobState.RUNNING, JobState.QUEUED, "interrupted"}:
        return JobState.RUNNING
    if JobState.FAILED in states:
        return JobState.FAILED
    # A stage is done a moment before its job starts the next ones.
    is_handing_on = any(stage.job and not stage.job.is_over for stage in run.stages.all())
    return JobState.RUNNING if is_handing_on and not run.stopped else "stopped"


def problems_of(run: Run) -> list[str]:
    failed = [stage for stage in run.stages.all() if stage.state == JobState.FAILED]
    return [f"{stage.title}: {stage.job.error}" for stage in failed if stage.job]


def _cancel_unwanted_jobs() -> None:
    unwanted = Stage.objects.filter(seconds=None).exclude(runs__stopped=False)
    for job in Job.objects.filter(pk__in=unwanted.values("job")):
        lifecycle.cancel(job)


def _planned_stages(run: Run) -> dict[str, Stage]:
    locked = Stage.objects.select_for_update()
    stages = {
        role: locked.get_or_create(key=fields["key"], defaults=fields)[0]
        for role, fields in plan_run(run).stages.items()
    }
    run.stages.set(stages.values())
    return stages


def _job_for(stage: Stage) -> Job:
    queue = "gpu" if stage.kind in GPU_KINDS else "cpu"
    stage.job = job = Job.objects.create(
        kind="stage", title=stage.title, parameters={"stage_id": stage.pk}, queue=queue
    )
    stage.save(update_fields=["job"])
    return job
