"""A look at all of a study's ratings: who seems careless, and whether raters agree at all.

This loads NumPy, so only jobs and commands import it.
"""

from array import array
from collections import defaultdict
from dataclasses import asdict, dataclass
from datetime import timedelta
from statistics import median

import numpy as np
from django.db.models import Q
from django.utils import timezone

from metaeval.stats.agreement import krippendorff_alpha
from metaeval.stats.carelessness import find_signs
from metaeval.stats.ratings import Codes, Floats
from metaeval.studies.exporting import in_chunks
from metaeval.studies.locking import locked_study
from metaeval.studies.models import Assessment, Study, TaskState
from metaeval.studies.quality.rules import apply_rules

MIN_SECOND_OPINIONS = 100  # scores beyond each output's first; with fewer, alpha is mostly noise


@dataclass
class Answers:
    """A row for each rated text, excluded raters' too."""

    rater_ids: list[int]
    rater: Codes
    output: Codes
    counts: np.ndarray  # whether the row is part of the results
    scores: Floats  # a column for each criterion; NaN for "cannot judge"
    pace: Floats  # each rater's median seconds a score


def assess(study: Study) -> Assessment:
    """Store what is found, and apply the study's exclusion rules to those who are done."""
    with locked_study(study.key) as study:  # so that every earlier answer has committed
        began = timezone.now()
    answers = _collect(study)
    rows, criterion = np.nonzero(~np.isnan(answers.scores))
    scored = (answers.rater[rows], answers.output[rows], criterion, answers.scores[rows, criterion])
    found = find_signs(*scored, answers.pace) if len(rows) else []
    signs = dict(zip(answers.rater_ids, found, strict=False))
    findings = {
        "revision": study.revision,
        "made_at": began,
        "alphas": _alphas(study, answers),
        "raters": {str(rater): asdict(each) for rater, each in signs.items()},
    }
    with locked_study(study.key) as study:
        left = Q(seen_at__lt=began - timedelta(minutes=study.lease_minutes))
        done = study.raters.filter(Q(finished_at__lt=began) | left, answers__gt=0, withdrawal="")
        apply_rules(study, done, {rater: each.flags for rater, each in signs.items()})
        return Assessment.objects.update_or_create(findings, study=study)[0]


def _collect(study: Study) -> Answers:
    raters: dict[int, int] = {}
    outputs: dict[tuple[int, str], int] = {}
    codes, scores, paces = array("i"), [], defaultdict(list)
    tasks = study.tasks.filter(state=TaskState.ANSWERED, item__isnull=False)
    fields = "pk item rater rows scores score_count place started_at answered_at"
    for task in in_chunks(tasks.values_list(*fields.split(), named=True)):
        rater = raters.setdefault(task.rater, len(raters))
        counts = task.place is not None and task.place <= study.raters_per_item
        for sharing in task.rows:
            codes.extend((rater, outputs.setdefault((task.item, sharing[0]), len(outputs)), counts))
        scores.append(np.array(task.scores, np.float32))
        paces[rater].append((task.answered_at - task.started_at).total_seconds() / task.score_count)
    rater_codes, output_codes, counted = np.asarray(codes).reshape(-1, 3).T
    pace = [np.nan if study.simulated else median(times) for times in paces.values()]
    table = np.concatenate([np.empty((0, len(study.criteria))), *scores])
    return Answers(list(raters), rater_codes, output_codes, counted == 1, table, np.array(pace))


def _alphas(study: Study, answers: Answers) -> dict[str, float]:
    alphas = {}
    for scale, scores in zip(study.scales, answers.scores.T, strict=True):
        rows = answers.counts & ~np.isnan(scores)
        if rows.sum() - len(np.unique(answers.output[rows])) >= MIN_SECOND_OPINIONS:
            alphas[scale.name] = krippendorff_alpha(answers.output[rows], scores[rows], "ordinal")
    return {name: alpha for name, alpha in alphas.items() if alpha is not None}
