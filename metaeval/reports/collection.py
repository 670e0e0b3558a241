"""A study's counted answers as arrays."""

from array import array
from dataclasses import dataclass

import numpy as np

from metaeval.stats.ratings import Codes, Ratings
from metaeval.studies.answers import counted_tasks
from metaeval.studies.exporting import in_chunks
from metaeval.studies.models import Study


@dataclass
class StudyRatings:
    systems: list[str]  # the name of each system code
    codes: Codes  # a row for each rated output and system: item, system, rater, output
    scores: Codes  # the same rows, with a column for each criterion
    items: int
    raters: int
    answers: int

    def of_criterion(self, position: int) -> Ratings:
        item, system, rater, output = self.codes.T
        return Ratings(item, system, rater, output, self.scores[:, position].astype(float))


def collect_ratings(study: Study) -> StudyRatings:
    items: dict[int, int] = {}
    raters: dict[int, int] = {}
    systems: dict[str, int] = {}
    outputs: dict[tuple[int, str], int] = {}
    codes, scores, answers = array("i"), array("b"), 0
    tasks = counted_tasks(study).values_list("pk", "item", "rater", "rows", "scores", named=True)
    for task in in_chunks(tasks):
        answers += 1
        item = items.setdefault(task.item, len(items))
        rater = raters.setdefault(task.rater, len(raters))
        for sharing, row_scores in zip(task.rows, task.scores, strict=True):
            output = outputs.setdefault((item, sharing[0]), len(outputs))
            for name in sharing:
                codes.extend((item, systems.setdefault(name, len(systems)), rater, output))
                scores.extend(row_scores)
    return StudyRatings(
        systems=list(systems),
        codes=np.asarray(codes).reshape(-1, 4),
        scores=np.asarray(scores).reshape(-1, len(study.criteria)),
        items=len(items),
        raters=len(raters),
        answers=answers,
    )
