"""Everything a report says about one criterion."""

from dataclasses import dataclass
from itertools import combinations

from metaeval.stats.agreement import krippendorff_alpha
from metaeval.stats.inference import (
    Estimate,
    Estimates,
    effective_raters,
    holm,
    system_difference,
    system_mean,
)
from metaeval.stats.ratings import Ratings

SIGNIFICANCE = 0.05
RATERS_TO_GENERALISE = 10
NEW_RATERS = "new raters"
THESE_RATERS = "these raters"


@dataclass
class Pair:
    a: str
    b: str
    items: int
    difference: float | None
    interval: tuple[float, float] | None
    p_paired_t: float | None  # unadjusted
    p: float | None  # the default test, after Holm
    scope: str
    significant: bool


@dataclass
class Verdict:
    means: dict[str, float]
    intervals: dict[str, tuple[float, float] | None]
    alpha: dict[str, float | None]
    scope: str
    effective_raters: float
    ratings: int
    pairs: list[Pair]


def judge(ratings: Ratings, system_names: list[str]) -> Verdict:
    """`system_names` gives the name of each system code. Each system needs a rating."""
    systems = {name: ratings.of_system(code) for code, name in enumerate(system_names)}
    names = sorted(systems)
    raters = effective_raters(ratings.rater[ratings.answers])

    def scope_of(estimates: Estimates | None) -> str:
        """A system that few of the raters met supports no claim about new ones."""
        fewest = min(raters, estimates.raters) if estimates else raters
        return NEW_RATERS if round(fewest) >= RATERS_TO_GENERALISE else THESE_RATERS

    def in_scope(estimates: Estimates) -> Estimate:
        return estimates.new_raters if scope_of(estimates) == NEW_RATERS else estimates.these_raters

    means = {name: in_scope(system_mean(systems[name])) for name in names}
    gaps = {(a, b): system_difference(systems[a], systems[b]) for a, b in combinations(names, 2)}
    adjusted = holm([in_scope(gap).p_value() if gap else None for gap in gaps.values()])
    output, score = ratings.output[ratings.answers], ratings.score[ratings.answers]
    return Verdict(
        means={name: mean.value for name, mean in means.items()},
        intervals={name: mean.interval() for name, mean in means.items()},
        alpha={
            "ordinal": krippendorff_alpha(output, score, "ordinal"),
            "interval": krippendorff_alpha(output, score, "interval"),
        },
        scope=scope_of(None),
        effective_raters=raters,
        ratings=len(score),
        pairs=[
            Pair(
                a=a,
                b=b,
                items=gap.these_raters.items if gap else 0,
                difference=gap.these_raters.value if gap else None,
                interval=in_scope(gap).interval() if gap else None,
                p_paired_t=gap.these_raters.p_value() if gap else None,
                p=p,
                scope=scope_of(gap),
                significant=p is not None and p < SIGNIFICANCE,
            )
            for ((a, b), gap), p in zip(gaps.items(), adjusted, strict=True)
        ],
    )
