"""Everything a report says about one criterion."""

from dataclasses import dataclass

import numpy as np

from metaeval.stats.agreement import LEVELS, alpha_interval, krippendorff_alpha
from metaeval.stats.inference import Estimate, effective_raters, system_mean
from metaeval.stats.pairs import Pair, compare_systems
from metaeval.stats.ranking import Friedman, friedman, letter_groups
from metaeval.stats.ratings import Ratings, SystemRatings
from metaeval.stats.rule import scope_with


@dataclass
class Verdict:
    means: dict[str, float]
    intervals: dict[str, tuple[float, float] | None]
    items: dict[str, int]
    ranks: dict[str, int]
    groups: dict[str, list[str]]
    alpha: dict[str, float | None]
    alpha_intervals: dict[str, tuple[float, float] | None]
    reliability: float | None
    scope: str
    effective_raters: float
    ratings: int
    repeats: int  # ratings of an output that their rater had already scored
    friedman: Friedman | None
    pairs: list[Pair]


def judge(
    ratings: Ratings, system_names: list[str], primary_system: str = "", seed: int = 0
) -> Verdict:
    """`system_names` gives the name of each system code."""
    systems, answers = ratings.by_name(system_names), ratings.answers
    raters = effective_raters(np.bincount(answers.rater))
    estimates = {name: _mean(system, raters) for name, system in systems.items()}
    means = {name: estimate.value for name, estimate in estimates.items()}
    pairs = compare_systems(systems, raters, primary_system)
    apart = {frozenset((pair.a, pair.b)) for pair in pairs if pair.significant}
    raters_by_output = answers.raters_by_output()
    # A rater who is only ever compared with themselves agrees with nobody: no unit has a pair.
    unit = answers.output if raters_by_output.max() > 1 else np.arange(len(answers.score))
    units = (unit, answers.score)
    return Verdict(
        means=means,
        intervals={name: estimate.interval() for name, estimate in estimates.items()},
        items={name: estimate.items for name, estimate in estimates.items()},
        ranks={name: 1 + sum(other > means[name] for other in means.values()) for name in means},
        groups=letter_groups(sorted(means, key=lambda name: -means[name]), apart),
        alpha={level: krippendorff_alpha(*units, level) for level in LEVELS},
        alpha_intervals={
            level: alpha_interval(answers.item, *units, level, seed) for level in LEVELS
        },
        reliability=_reliability(pairs),
        scope=scope_with(raters),
        effective_raters=raters,
        ratings=len(answers.score),
        repeats=len(answers.score) - int(raters_by_output.sum()),
        friedman=friedman(systems.values()),
        pairs=pairs,
    )


def _mean(system: SystemRatings, raters: float) -> Estimate:
    estimates = system_mean(system)
    return estimates.in_scope(scope_with(min(raters, estimates.raters)))


def _reliability(pairs: list[Pair]) -> float | None:
    """The share of the spread between the systems' means that is not sampling error."""
    tested = [pair for pair in pairs if pair.standard_error is not None]
    spread = sum((pair.difference or 0) ** 2 for pair in tested)
    error = sum((pair.standard_error or 0) ** 2 for pair in tested)
    return max(0.0, 1 - error / spread) if spread else None
