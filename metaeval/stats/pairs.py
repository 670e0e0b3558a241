"""Every pair of systems, tested."""

from dataclasses import dataclass
from itertools import combinations

from metaeval.stats.inference import holm, system_difference
from metaeval.stats.ranking import wilcoxon
from metaeval.stats.ratings import SystemRatings
from metaeval.stats.rule import NEW_RATERS, SIGNIFICANCE, THESE_RATERS, scope_with

# With less overlap between their raters than this, two systems get no verdict.
MIN_OVERLAP = {NEW_RATERS: 0.05, THESE_RATERS: 0.5}


@dataclass
class Pair:
    a: str
    b: str
    scope: str
    items: int = 0
    difference: float | None = None
    standard_error: float | None = None
    interval: tuple[float, float] | None = None
    effect_size: float | None = None  # Cohen's dz
    p: float | None = None  # the default test, after Holm
    p_unadjusted: float | None = None
    significant: bool = False
    confounded: bool = False
    exploratory: bool = False
    t_paired: float | None = None
    p_paired_t: float | None = None  # unadjusted
    p_wilcoxon: float | None = None  # unadjusted


def compare_systems(
    systems: dict[str, SystemRatings], raters: float, primary_system: str = ""
) -> list[Pair]:
    """`raters` is their effective number. A primary system's pairs are a family of their own."""
    pairs = [_compare(a, b, systems, raters) for a, b in combinations(systems, 2)]
    _adjust(pairs)
    if primary_system:
        for pair in pairs:
            pair.exploratory = primary_system not in (pair.a, pair.b)
        _adjust([pair for pair in pairs if not pair.exploratory])
    return pairs


def _compare(a: str, b: str, systems: dict[str, SystemRatings], raters: float) -> Pair:
    gap = system_difference(systems[a], systems[b])
    if gap is None:
        return Pair(a, b, scope_with(raters))
    # A system that few of the raters met supports no claim about new ones.
    scope = scope_with(min(raters, gap.raters))
    plain, default, t = gap.over_items, gap.in_scope(scope), gap.over_items.t()
    pair = Pair(a, b, scope, plain.items, plain.value, t_paired=t, p_paired_t=plain.p_value())
    pair.effect_size = None if t is None else t / plain.items**0.5
    pair.p_wilcoxon = wilcoxon(gap.values)
    pair.confounded = gap.overlap < MIN_OVERLAP[scope]
    if default.degrees and not pair.confounded:
        pair.standard_error, pair.interval = default.variance**0.5, default.interval()
        pair.p_unadjusted = default.p_value()
    return pair


def _adjust(family: list[Pair]) -> None:
    for pair, p in zip(family, holm([pair.p_unadjusted for pair in family]), strict=True):
        pair.p, pair.significant = p, p is not None and p < SIGNIFICANCE
