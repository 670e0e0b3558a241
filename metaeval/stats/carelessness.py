"""Signs that a rater did not judge what they rated."""

from dataclasses import dataclass, field

import numpy as np

from metaeval.stats.ratings import Codes, Floats

MIN_SCORES = 10  # fewer say too little about a rater
MIN_RATERS = 5  # to know what is typical
SAME_SHARE = 0.9
SAME_MARGIN = 0.3  # over the others, who may find nearly every text fluent too
SHARE_OF_TYPICAL_TIME = 0.3
SECONDS_A_SCORE = 0.5  # no reading fits in this
MIN_TYPICAL_AGREEMENT = 0.15  # below it, nobody stands out by disagreeing


@dataclass
class Signs:
    sameness: float | None  # share of their scores that equal their usual one on that criterion
    agreement: float | None = None  # correlation with the others' mean on the same outputs
    flags: dict[str, str] = field(default_factory=dict)  # kind -> reason


def find_signs(
    rater: Codes, output: Codes, criterion: Codes, score: Floats, pace: Floats
) -> list[Signs]:
    """A row for each score; codes run from 0. `pace` has each rater's seconds a score, or NaN."""
    counts = np.bincount(rater, minlength=len(pace))
    cell = output.astype(np.int64) * (int(criterion.max()) + 1) + criterion
    scale = rater.astype(np.int64) * (int(criterion.max()) + 1) + criterion  # one rater's
    signs = _sameness(rater, cell, scale, score, counts)
    _flag_rushing(signs, np.where(counts >= MIN_SCORES, pace, np.nan))
    # Suspects make a poor yardstick for the rest, so a second pass does without them.
    trusted = np.array([not each.flags for each in signs])
    correlation, freedom = _agreement(rater, cell, scale, score, trusted)
    trusted &= ~_disagrees(correlation, freedom, trusted)[0]
    correlation, freedom = _agreement(rater, cell, scale, score, trusted)
    disagrees, typical = _disagrees(correlation, freedom, np.array([not s.flags for s in signs]))
    for each, value, low in zip(signs, correlation.tolist(), disagrees, strict=True):
        each.agreement = None if np.isnan(value) else value
        if low:
            each.flags["low agreement"] = (
                f"Their scores correlate {value:.2f} with the others'; {typical:.2f} is typical."
            )
    return signs


def _sameness(rater: Codes, cell: Codes, scale: Codes, score: Floats, counts: Codes) -> list[Signs]:
    values, value = np.unique(score, return_inverse=True)

    def tally(group: Codes) -> Codes:
        size = (int(group.max()) + 1) * len(values)
        return np.bincount(group * len(values) + value, minlength=size).reshape(-1, len(values))

    usual = tally(scale).argmax(axis=1)[scale]
    is_usual = value == usual
    same = np.bincount(rater, is_usual, len(counts)) / np.maximum(counts, 1)
    others = np.bincount(rater, np.bincount(cell)[cell] - 1, len(counts))
    others_same = np.bincount(rater, tally(cell)[cell, usual] - is_usual, len(counts))
    signs = [Signs(float(same[at]) if count else None) for at, count in enumerate(counts)]
    for at in np.flatnonzero((same >= SAME_SHARE) & (counts >= MIN_SCORES)):
        reason = f"{same[at]:.0%} of their {counts[at]:,} scores repeat their usual one"
        if others[at] < MIN_SCORES and same[at] == 1:
            signs[at].flags["straight-lining"] = f"{reason}."
        elif others[at] >= MIN_SCORES and same[at] - others_same[at] / others[at] >= SAME_MARGIN:
            share = others_same[at] / others[at]
            signs[at].flags["straight-lining"] = (
                f"{reason}, which others gave {share:.0%} of times."
            )
    return signs


def _flag_rushing(signs: list[Signs], pace: Floats) -> None:
    known = pace[~np.isnan(pace)]
    typical = float(np.median(known)) if len(known) >= MIN_RATERS else 0
    for at in np.flatnonzero(pace <= max(SECONDS_A_SCORE, SHARE_OF_TYPICAL_TIME * typical)):
        usual = f"; {typical:.1f} s is typical" if typical > SECONDS_A_SCORE else ""
        signs[at].flags["rushing"] = f"They took {pace[at]:.1f} s a score{usual}."


def _agreement(
    rater: Codes, cell: Codes, scale: Codes, score: Floats, trusted: np.ndarray
) -> tuple[Floats, Floats]:
    """Each rater's correlation with the others' mean, and its degrees of freedom."""
    weight = trusted[rater].astype(float)
    peers = np.bincount(cell, weight)[cell] - weight
    peer_sum = np.bincount(cell, weight * score)[cell] - weight * score
    rater, scale, own, peer_sum, peers = (
        column[peers > 0] for column in (rater, scale, score, peer_sum, peers)
    )
    share = 1 / np.bincount(scale)[scale]
    # Centred on each of their scales, so that a strict or lenient rater still agrees.
    x, y = (side - np.bincount(scale, side * share)[scale] for side in (own, peer_sum / peers))
    xy, xx, yy, freedom = (
        np.bincount(rater, terms, len(trusted)) for terms in (x * y, x * x, y * y, 1 - share)
    )
    defined = (xx > 1e-9) & (yy > 1e-9) & (freedom.round() >= MIN_SCORES - 1)
    correlation = np.where(defined, xy / np.sqrt(np.where(defined, xx * yy, 1)), np.nan)
    return correlation, freedom.astype(float)


def _disagrees(correlation: Floats, freedom: Floats, usual: np.ndarray) -> tuple[np.ndarray, float]:
    """Who is close to chance and clearly below the typical rater, and what is typical."""
    known = correlation[usual & ~np.isnan(correlation)]
    typical = float(np.median(known)) if len(known) >= MIN_RATERS else 0
    if typical < MIN_TYPICAL_AGREEMENT:
        return np.zeros(len(correlation), bool), typical
    z, typical_z = (np.arctanh(np.clip(r, -0.99, 0.99)) for r in (correlation, typical))
    error = 1 / np.sqrt(np.maximum(freedom - 2, 1))
    return z < np.minimum(np.minimum(typical_z / 2, 3 * error), typical_z - 2 * error), typical
