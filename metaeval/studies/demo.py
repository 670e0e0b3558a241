"""Two example studies: one to rate, and one with simulated ratings to read."""

import random
from importlib.resources import files

from django.db import transaction

from metaeval.studies.answers import store_scores
from metaeval.studies.editing import draft_study, update_study
from metaeval.studies.importing import import_outputs
from metaeval.studies.models import Rater, Study, StudyState, Task
from metaeval.studies.rating.journey import finish_if_over, next_step
from metaeval.studies.screens import Scores

OPEN_EXAMPLE = "Example: open for rating"
FINISHED_EXAMPLE = "Example: finished, simulated ratings"

# What the simulated raters think of each style: readability, creativity, meta-v and meta-s.
TRUE_MEANS = {
    "literal": (4.5, 1.7, 1.3, 1.2),
    "garbled": (1.9, 2.4, 2.5, 1.7),
    "conventional": (4.4, 2.7, 3.9, 3.1),
    "inventive": (4.2, 4.2, 4.4, 4.1),
}


@transaction.atomic
def load_examples() -> Study:
    """Returns the study that is open for rating. Examples that exist are left as they are."""
    if not Study.objects.filter(name=FINISHED_EXAMPLE).exists():
        finished = _example(FINISHED_EXAMPLE, items_per_rater=6, simulated=True)
        _simulate_raters(finished, random.Random(0))
        update_study(finished, state=StudyState.CLOSED)
    return Study.objects.filter(name=OPEN_EXAMPLE).first() or _example(
        OPEN_EXAMPLE, items_per_rater=3
    )


def _example(name: str, **fields: object) -> Study:
    study = draft_study(name=name, state=StudyState.OPEN, title="Rate metaphors", **fields)
    with files("metaeval.studies").joinpath("example.csv").open("rb") as file:
        import_outputs(study, file, "example.csv")
    return study


def _simulate_raters(study: Study, chance: random.Random) -> None:
    while study.items.filter(answers__lt=study.raters_per_item).exists():
        rater = study.raters.create(participant=f"simulated-{study.raters.count() + 1:02}")
        leniency = chance.gauss(0, 0.3)
        while isinstance(step := next_step(study, rater), Task):
            _simulate_answer(study, rater, step, leniency, chance)
        finish_if_over(study, rater, step)


def _simulate_answer(
    study: Study, rater: Rater, task: Task, leniency: float, chance: random.Random
) -> None:
    assert task.item is not None
    scores: Scores = {}
    for row, (system, *_) in enumerate(task.rows):
        quality = random.Random(task.item.key + system).gauss(0, 0.35)
        for criterion, mean in enumerate(TRUE_MEANS[system]):
            opinion = mean + quality + leniency + chance.gauss(0, 0.6)
            scores[row, criterion] = min(5, max(1, round(opinion)))
    store_scores(study, rater, task, scores)
