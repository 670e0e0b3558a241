"""Learning from start to end: cross-validation, the threshold, then axioms from all examples."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from kb_mapping.defaults import PRECISION, PURITY
from kb_mapping.learning import Example, LearnedAxiom, axioms_in, learn_axioms
from kb_mapping.logic import Side
from kb_mapping.mapper import Mapper
from kb_mapping.proposing import Proposer
from kb_mapping.scoring import Outcome, curve, score

FOLDS = 5
MOST_TRIED = 4000  # a fold; more would not move the threshold
FEWEST_ANSWERS = 50
# With too little to go on: it lets through a pair of axioms that have one example each.
CAUTIOUS_THRESHOLD = 0.6


@dataclass
class Learned:
    axioms: list[LearnedAxiom]
    proposer: Proposer | None
    threshold: float = 0.0
    is_calibrated: bool = False  # whether cross-validation found the threshold
    validation: dict[str, Any] | None = None

    @property
    def mapper(self) -> Mapper:
        return Mapper(partial(axioms_in, self.axioms), self.proposer, self.threshold)


def learn(
    examples: Sequence[Example],
    proposer: Proposer | None,
    purity: float = PURITY,
    precision: float = PRECISION,
    progress: Callable[[float], None] = lambda share: None,
) -> Learned:
    """With no proposer, this is the paper's learner, which has no threshold."""
    outcomes = []
    for fold in range(FOLDS):
        progress(fold / (FOLDS + 1))
        outcomes += _try_fold(examples, fold, proposer, purity)
    if proposer:
        proposer.fit(examples)
    learned = _learned(examples, proposer, purity)
    if proposer:
        found = threshold_for(outcomes, precision)
        learned.threshold, learned.is_calibrated = found or CAUTIOUS_THRESHOLD, bool(found)
    learned.validation = score(outcomes, learned.threshold)
    return learned


def threshold_for(outcomes: Sequence[Outcome], precision: float) -> float | None:
    """The lowest at which sources are this precise, if enough answers show one."""
    reaching = (
        point.threshold
        for point in curve(outcomes, Side.SOURCE)
        if point.precision >= precision and point.answered >= FEWEST_ANSWERS
    )
    return min(reaching, default=None)


def is_held_out(sentence_key: str, share: float) -> bool:
    """Splits go by a sentence's key, so all its copies fall on one side."""
    return int(sentence_key[:8], 16) < share * 16**8


def fold_of(sentence_key: str) -> int:
    return int(sentence_key[8:], 16) % FOLDS


def _try_fold(
    examples: Sequence[Example], fold: int, proposer: Proposer | None, purity: float
) -> list[Outcome]:
    training = [each for each in examples if fold_of(each.sentence) != fold]
    tried = [e for e in examples if fold_of(e.sentence) == fold and all(e.concepts.values())]
    tried = sorted(tried, key=lambda example: example.sentence)[:MOST_TRIED]
    if not tried:
        return []
    if proposer:
        proposer.fit(training, only_for={example.form.lang for example in examples})
    mappings = _learned(training, proposer, purity).mapper.map(each.form for each in tried)
    return list(map(Outcome.of, mappings, (each.concepts for each in tried)))


def _learned(examples: Sequence[Example], proposer: Proposer | None, purity: float) -> Learned:
    return Learned(learn_axioms(examples, purity, proposer.propose if proposer else None), proposer)
