"""The linear mixed model with item x system and rater x system terms, as `lmerTest` fits it."""

import warnings
from dataclasses import dataclass
from itertools import combinations

import mixedlm
import numpy as np
import pandas as pd
from mixedlm.inference.ddf import _vcov_derivatives  # its public function serves no contrasts

from metaeval.errors import InputError
from metaeval.stats.inference import Estimate, holm
from metaeval.stats.ratings import DECIMALS, Ratings

MAX_RATINGS = 60_000
MAX_CROSSED_EFFECTS = 3000  # time grows with the cube of the smaller side's effects


@dataclass
class Contrast:
    a: str
    b: str
    difference: float
    standard_error: float
    degrees: float  # Satterthwaite's
    p_unadjusted: float | None
    p: float | None = None  # after Holm, over all pairs


@dataclass
class MixedModel:
    formula: str
    sd: dict[str, float]  # of each random term that the design can tell from the residual
    reml_criterion: float
    converged: bool
    means: dict[str, float]
    pairs: list[Contrast]


def fit_mixed_model(ratings: Ratings, system_names: list[str]) -> MixedModel | None:
    """By REML. None if there are too few systems, items or raters, or no score varies."""
    present, system = np.unique(ratings.system, return_inverse=True)
    names, count = [system_names[code] for code in present], len(ratings.score)
    groups = {"item": ratings.item, "rater": ratings.rater}
    groups |= {f"{name}_system": codes * len(names) + system for name, codes in groups.items()}
    levels = {name: len(np.unique(codes)) for name, codes in groups.items()}
    crossed = min(levels["item_system"], levels["rater_system"])
    if count > MAX_RATINGS or crossed > MAX_CROSSED_EFFECTS:
        raise InputError(
            f"The mixed model takes up to {MAX_RATINGS:,} ratings a criterion, and needs items x "
            f"systems or raters x systems to be {MAX_CROSSED_EFFECTS:,} at most. Here there are "
            f"{count:,} and {crossed:,}. The default test has no such limit."
        )
    terms = [name for name in groups if levels[name.split("_")[0]] > 1 and levels[name] < count]
    # Where each rater met one system only, their taste for it cannot be told from their kindness.
    terms = [t for t in terms if "_" not in t or levels[t] > levels[t.split("_")[0]]]
    cell_means = np.bincount(system, ratings.score) / np.bincount(system)
    deviations = ratings.score - cell_means[system]
    if len(names) < 2 or "item" not in terms or not deviations.round(DECIMALS).any():
        return None

    formula = " + ".join(["score ~ system", *(f"(1 | {term})" for term in terms)])
    columns = {"score": ratings.score, "system": np.char.mod("%03d", system), **groups}
    with warnings.catch_warnings(action="ignore"):  # of variances at zero, which `sd` shows
        fit = mixedlm.lmer(formula, pd.DataFrame(columns))
        gradients, theta_covariance = _vcov_derivatives(fit)
    covariance = fit.vcov()
    coding = np.eye(len(names))
    coding[:, 0] = 1  # the first coefficient is the first system's mean

    def contrast(a: int, b: int) -> Contrast:
        weights = coding[a] - coding[b]
        variance = float(weights @ covariance @ weights)
        slopes = np.array([weights @ gradient @ weights for gradient in gradients]) / variance
        noise = max(0.0, float(slopes @ theta_covariance @ slopes)) + 2 / (count - len(names))
        gap = Estimate(float(weights @ fit.beta), levels["item"], variance, 2 / noise)
        return Contrast(names[a], names[b], gap.value, variance**0.5, gap.degrees, gap.p_value())

    pairs = [contrast(a, b) for a, b in combinations(range(len(names)), 2)]
    for pair, p in zip(pairs, holm([pair.p_unadjusted for pair in pairs]), strict=True):
        pair.p = p
    sds = dict(zip(terms, (fit.theta * fit.sigma).tolist(), strict=True))
    return MixedModel(
        formula=formula.replace("_", ":"),
        sd={term.replace("_", ":"): sd for term, sd in sds.items()}
        | {"residual": float(fit.sigma)},
        reml_criterion=float(fit.deviance),
        # With no residual, as where raters always agree, the optimiser stops anywhere.
        converged=bool(fit.converged and fit.sigma > 1e-4 * deviations.std()),
        means=dict(zip(names, (coding @ fit.beta).tolist(), strict=True)),
        pairs=pairs,
    )
