"""Precision and recall as the paper counts them. An answer is a source and a target together."""

from collections import Counter
from collections.abc import Mapping as Table
from collections.abc import Sequence
from itertools import groupby
from statistics import NormalDist
from typing import Any, NamedTuple

from kb_mapping.logic import Side
from kb_mapping.mapper import Mapping
from kb_mapping.spelling import name_key

Z = NormalDist().inv_cdf(0.975)
MOST_CONFUSIONS, MOST_POINTS = 15, 200


class Outcome(NamedTuple):
    lang: str
    gold: Table[Side, Sequence[str]]
    guess: dict[Side, str] | None  # the best pair, however unsure
    confidence: float  # as the threshold sees it
    is_optimal: bool = True

    @classmethod
    def of(cls, mapping: Mapping, gold: Table[Side, Sequence[str]]) -> "Outcome":
        if not (best := mapping.best):
            return cls(mapping.form.lang, gold, None, 0.0, mapping.interpretation.is_optimal)
        guess = {Side.SOURCE: best.source.concept, Side.TARGET: best.target.concept}
        return cls(
            mapping.form.lang,
            gold,
            guess,
            best.measured_confidence,
            mapping.interpretation.is_optimal,
        )

    def is_right(self, side: Side) -> bool:
        return self.guess is not None and _is_among([self.guess[side]], self.gold[side])


class Point(NamedTuple):
    threshold: float
    answered: int
    precision: float
    recall: float


def _is_among(found: Sequence[str], listed: Sequence[str]) -> bool:
    return not set(map(name_key, found)).isdisjoint(map(name_key, listed))


def score(outcomes: Sequence[Outcome], threshold: float) -> dict[str, Any]:
    """Precision is right over answered, and recall is right over all."""
    answered = _answered(outcomes, threshold)
    scores: dict[str, Any] = {"items": len(outcomes), "answered": len(answered)}
    scores["cut_short"] = sum(not outcome.is_optimal for outcome in outcomes)
    for side in Side:
        right = sum(outcome.is_right(side) for outcome in answered)
        scores[str(side)] = {
            "right": right,
            "precision": share(right, len(answered)),
            "recall": share(right, len(outcomes)),
        }
    return scores


def score_roles(
    mappings: Sequence[Mapping], gold: Sequence[Sequence[str]], commonest: str
) -> dict[str, Any]:
    """The target's role is right if the annotation lists it. No answer counts as wrong."""
    found = [[c.role for c in each.castings if c.is_target and each.answer] for each in mappings]
    right = sum(map(_is_among, found, gold))
    return {
        "items": len(gold),
        "answered": sum(map(bool, found)),
        "accuracy": share(right, len(gold)),
        "commonest": commonest,
        "baseline": share(sum(commonest in listed for listed in gold), len(gold)),
    }


def share(part: int, whole: int) -> dict[str, float] | None:
    """With Wilson's 95% interval."""
    if not whole:
        return None
    middle = (part + Z**2 / 2) / (whole + Z**2)
    half = Z * (part * (whole - part) / whole + Z**2 / 4) ** 0.5 / (whole + Z**2)
    return {"value": part / whole, "low": max(middle - half, 0), "high": min(middle + half, 1)}


def curve(outcomes: Sequence[Outcome], side: Side) -> list[Point]:
    """A point for each threshold, the highest first."""
    points, answered, right = [], 0, 0
    ranked = sorted(_answered(outcomes, 0), key=lambda outcome: -outcome.confidence)
    for threshold, tied in groupby(ranked, key=lambda outcome: outcome.confidence):
        for outcome in tied:
            answered += 1
            right += outcome.is_right(side)
        points.append(Point(threshold, answered, right / answered, right / len(outcomes)))
    return points


def thinned(points: list[Point]) -> list[Point]:
    return points[:: -(len(points) // MOST_POINTS + 1)][::-1]


def confusions(outcomes: Sequence[Outcome], threshold: float) -> list[dict[str, Any]]:
    counts = Counter(
        (str(side), " / ".join(sorted(outcome.gold[side])), outcome.guess[side])
        for outcome in _answered(outcomes, threshold)
        for side in Side
        if outcome.guess and not outcome.is_right(side)
    )
    return [
        {"side": side, "gold": gold, "answer": answer, "count": count}
        for (side, gold, answer), count in counts.most_common(MOST_CONFUSIONS)
    ]


def _answered(outcomes: Sequence[Outcome], threshold: float) -> list[Outcome]:
    return [each for each in outcomes if each.guess and each.confidence >= threshold]
