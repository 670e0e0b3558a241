"""Simulated ratings as files, and their report."""

import csv
import io
import random

from metaeval.reports.analysis import collect_files, options_from
from metaeval.reports.report import build_report

HEADER = ["item", "system", "rater", "criterion", "score"]


def simulated_rows(systems="ABC", criteria=("fluency", "wit"), items=12, raters=4):
    """Each system is a little better than the one before it."""
    chance = random.Random(0)
    return [
        [f"i{item}", system, f"WORKER{rater}", criterion, max(1, min(5, round(score)))]
        for item in range(items)
        for rater in chance.sample(range(raters), 3)
        for at, system in enumerate(systems)
        for criterion in criteria
        for score in [chance.gauss(2 + 0.7 * at, 0.7)]
    ]


def as_csv(header, rows):
    text = io.StringIO()
    csv.writer(text).writerows([header, *rows])
    return text.getvalue()


def saved(folder, rows, header=HEADER, name="ratings.csv"):
    (folder / name).write_bytes(as_csv(header, rows).encode())
    return folder / name


def evidence_of(*paths, metrics=None, **options):
    return collect_files(paths, options_from(**options), metrics)


def analysed(*paths, **options):
    return build_report(evidence_of(*paths, **options))
