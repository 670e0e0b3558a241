"""The report of a study: plain data that every rendering draws on."""

from dataclasses import asdict
from typing import Any

from metaeval import __version__
from metaeval.studies.models import Study

Report = dict[str, Any]


def build_report(study: Study) -> Report:
    """With no answers yet, its `criteria` are empty."""
    # These load NumPy and SciPy, which the web process does without.
    from metaeval.reports.collection import collect_ratings
    from metaeval.stats.verdict import judge

    ratings = collect_ratings(study)
    criteria = {}
    for position, scale in enumerate(study.scales if ratings.answers else []):
        verdict = judge(ratings.of_criterion(position), ratings.systems)
        about = {"question": scale.question, "scale": [scale.lowest, scale.highest]}
        criteria[scale.name] = about | asdict(verdict)
    return describe_study(study) | {
        "version": __version__,
        "items": ratings.items,
        "raters": ratings.raters,
        "answers": ratings.answers,
        "criteria": criteria,
    }


def describe_study(study: Study) -> Report:
    """The parts of a report that can change while the ratings stay the same."""
    wanted = study.items.count() * study.raters_per_item
    return {"study": study.name, "simulated": study.simulated, "answers_wanted": wanted}
