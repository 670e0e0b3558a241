"""The paper's six systems."""

from collections.abc import Mapping

from generation.coverage import FIT_WORD, JOINT, TRAINING_OF, Coverage
from generation.decoding import write_sentences
from generation.errors import GenerationError
from generation.model import Model
from generation.search import adjustment_factors
from generation.settings import Decoding
from generation.text import as_verb, bare


class Generator:
    """Pairs are (verb, fit word), both in the form wanted. Sentences are lists of plain tokens."""

    def __init__(self, models: Mapping[str, Model], settings: Decoding | None = None) -> None:
        self.models, self.settings = models, settings or Decoding()
        self.coverage = Coverage({name: model.vocabulary for name, model in models.items()})

    def factors(self, verb: str, fit: str) -> tuple[float, float]:
        """The paper's alpha and beta, from how often each word is a verb."""
        self._require(JOINT, [(verb, fit)])
        count = self.models[TRAINING_OF[JOINT]].vocabulary.count
        return adjustment_factors(count(as_verb(verb)), count(as_verb(fit)))

    def write(
        self,
        system: str,
        pairs: list[tuple[str, str]],
        factors: list[tuple[float, float]] | None = None,
    ) -> list[list[str]]:
        """`factors` replaces alpha and beta of the joint system, pair by pair."""
        self._require(system, pairs)
        weights: list[tuple[float, ...]] = [(1.0,)] * len(pairs)
        if system == JOINT:
            weights = list(factors or (self.factors(*pair) for pair in pairs))
            if any(min(each) < 0 or max(each) <= 0 for each in weights):
                raise GenerationError("Alpha and beta must not be negative, nor both 0.")
        inputs = [self.coverage.inputs(system, *pair) for pair in pairs]
        written = write_sentences(self.models[TRAINING_OF[system]], inputs, weights, self.settings)
        if system == FIT_WORD:
            for (tokens, position), (verb, _) in zip(written, pairs, strict=True):
                tokens[position] = verb
        return [list(map(bare, tokens)) for tokens, _ in written]

    def _require(self, system: str, pairs: list[tuple[str, str]]) -> None:
        for verb, fit in pairs:
            if obstacle := self.coverage.obstacle(verb, fit, (system,)):
                raise GenerationError(f"{system} cannot write for {verb}/{fit}: {obstacle}.")
