"""What a researcher chooses when learning. Free of NumPy, as pages check it."""

from dataclasses import dataclass

from kb_mapping.defaults import PRECISION, PURITY
from metaeval.errors import InputError
from metaeval.experiments.extras import require_models

LEARNERS = {
    "weighted": "Weighted axioms, and proposals from similar spans",
    "paper": "The paper's plain learner",
}


@dataclass(frozen=True)
class LearningOptions:
    learner: str = "weighted"
    purity: float = PURITY
    precision: float = PRECISION
    hold_out: float = 0.0
    encoder: str = ""  # in place of the default embedding models

    def __post_init__(self) -> None:
        if not (0.5 <= self.purity <= 1 and 0.5 <= self.precision <= 1):
            raise InputError("Purity and precision are shares, from 0.5 to 1.")
        if not 0 <= self.hold_out <= 0.5:
            raise InputError("The share to hold out is from 0 to 0.5.")
        if self.learner == "weighted":
            require_models("sklearn", "torch", "transformers", purpose="The weighted learner")
