"""The planner's SDs from a pilot study."""

from typing import Any

from metaeval.errors import InputError
from metaeval.formats.names import folded
from metaeval.reports.dataset import arrange
from metaeval.reports.inputs import Evidence
from metaeval.stats.mixed import fit_mixed_model

TERMS = {
    "item_system_sd": "item:system",
    "rater_system_sd": "rater:system",
    "residual_sd": "residual",
}


def measure_pilot(evidence: Evidence, criterion: str = "") -> tuple[str, dict[str, Any]]:
    """The criterion that was used, and fields of the planner's question.

    With none named and no primary one, the noisiest is used, so that the plan serves them all.
    """
    data = arrange(evidence)[0]
    criteria = data.by_criterion()
    named = criterion or evidence.settings.primary_criterion
    chosen = [name for name in criteria if folded(named) in ("", folded(name))]
    if not chosen:
        raise InputError(f"There is no criterion '{named}'. The pilot has: {', '.join(criteria)}.")
    found = {}
    for name in chosen:
        model = fit_mixed_model(criteria[name], data.systems)
        if model and model.converged and set(TERMS.values()) <= model.sd.keys():
            found[name] = {field: float(f"{model.sd[term]:.3g}") for field, term in TERMS.items()}
    if not found:
        raise InputError(
            "The pilot cannot tell the SDs apart. It needs two systems, outputs that were rated "
            "twice, raters who scored several items and systems, and scores that vary between them."
        )

    def noise(name: str) -> float:
        """Of an item's mean, with two raters an item and five items a rater."""
        by_item, by_rater, residual = found[name].values()
        return by_item**2 + (5 * by_rater**2 + residual**2) / 2

    noisiest = max(found, key=noise)
    return noisiest, found[noisiest] | {"systems": len(data.systems), "criteria": len(criteria)}
