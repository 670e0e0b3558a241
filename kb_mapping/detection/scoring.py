"""A detector's scores beside the trivial baselines, with 95% intervals."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from kb_mapping.detection.examples import THRESHOLD, Example
from kb_mapping.scoring import share


def measure(examples: Sequence[Example], scores: Sequence[float]) -> list[dict[str, Any]]:
    """A row for each language, after one for all if there are several."""
    languages = sorted({example.lang for example in examples})
    rows = []
    for lang in ["all", *languages] if len(languages) > 1 else languages:
        counts = Counter(
            (example.is_metaphor, score >= THRESHOLD)
            for example, score in zip(examples, scores, strict=True)
            if lang in ("all", example.lang)
        )
        rows.append({"lang": lang} | _measures(counts))
    return rows


def _measures(counts: Counter[tuple[bool, bool]]) -> dict[str, Any]:
    hits, missed, alarms = counts[True, True], counts[True, False], counts[False, True]
    total, metaphors = counts.total(), hits + missed
    # F1 is 2J / (1 + J), where J is this share, so the share's interval carries over.
    jaccard = share(hits, hits + missed + alarms)
    return {
        "spans": total,
        "accuracy": share(total - missed - alarms, total),
        "precision": share(hits, hits + alarms),
        "recall": share(hits, metaphors),
        "f1": jaccard and {end: 2 * value / (1 + value) for end, value in jaccard.items()},
        "baseline_accuracy": max(metaphors, total - metaphors) / total,  # the commoner label
        "baseline_f1": 2 * metaphors / (metaphors + total),  # everything a metaphor
    }
