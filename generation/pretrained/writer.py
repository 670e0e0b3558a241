"""From pairs to ranked sentences: choose left contexts, search rightward, and re-rank."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from generation.errors import GenerationError
from generation.model import enough_memory
from generation.pretrained import prompts, words
from generation.pretrained.openings import Opening, Openings
from generation.pretrained.reader import Reader, Tokens
from generation.pretrained.steering import Steered
from generation.search import joint_beam_search

Span = tuple[int, int]
# For each sentence and the span of its verb, the probability that the verb is a metaphor.
Metaphoricity = Callable[[list[tuple[str, Span]]], Sequence[float]]

PAIRS_AT_ONCE = {"cpu": 4, "cuda": 16}


@dataclass(frozen=True)
class Settings:
    candidates: int = 6  # left contexts searched for each pair
    beam: int = 2
    longest: int = 12  # tokens after the verb, with the stop
    weights: tuple[float, float, float] = (1.0, 0.2, -0.2)  # verb, fit word, literal use
    fit_weight: float = 0.3  # in the choice of a left context
    token_reward: float = 1.0  # nats, or the shortest sentence would always win
    detector_weight: float = 3.0


class Candidate(NamedTuple):
    text: str
    span: Span  # of the verb
    score: float


class Written(NamedTuple):
    verb: str
    fit: str  # inflected like the verb; empty only if none was given and none found
    candidates: list[Candidate]  # the best first; none if no search came to a stop


class Draft(NamedTuple):
    pair: Written
    opening: Opening
    ending: Tokens


class Writer:
    def __init__(
        self,
        reader: Reader,
        metaphoricity: Metaphoricity | None = None,
        settings: Settings | None = None,
    ) -> None:
        self.reader, self.model = reader, Steered(reader)
        self.metaphoricity, self.settings = metaphoricity, settings or Settings()
        self.openings = Openings(reader, self.settings.candidates, self.settings.fit_weight)

    def write(self, pairs: Sequence[tuple[str, str]]) -> Iterator[Written]:
        """Pairs are (verb, fit word) in lower case. An empty fit word is found."""
        for verb, fit in pairs:
            if obstacle := words.obstacle(verb, fit):
                raise GenerationError(f"There is no sentence for '{verb}': {obstacle}.")
        size = PAIRS_AT_ONCE.get(self.reader.device.type, 1)
        for start in range(0, len(pairs), size):
            batch = pairs[start : start + size]
            with enough_memory():
                for verb, _ in batch:
                    self.openings.read_for(verb)  # here, so that it is kept for later batches
                with self.reader.forgetting():
                    written = self._write(batch)
            yield from written

    def _write(self, pairs: Sequence[tuple[str, str]]) -> list[Written]:
        written = [
            Written(verb, words.inflected(fit, verb) or self.openings.find_fit(verb), [])
            for verb, fit in pairs
        ]
        drafts = self._search(written)
        for draft, candidate in zip(drafts, self._score(drafts), strict=True):
            draft.pair.candidates.append(candidate)
        for pair in written:
            pair.candidates.sort(key=lambda candidate: -candidate.score)
        return written

    def _search(self, pairs: list[Written]) -> list[Draft]:
        chosen, settings = self.openings.choose([(p.verb, p.fit) for p in pairs]), self.settings
        starts = [(pair, each) for pair, some in zip(pairs, chosen, strict=True) for each in some]
        prefixes = [self._prefixes(*start) for start in starts]
        weights: list[tuple[float, ...]] = [settings.weights] * len(starts)
        endings = joint_beam_search(self.model, prefixes, weights, settings.beam, settings.longest)
        return [
            Draft(*start, tuple(ending))
            for start, ending in zip(starts, endings, strict=True)
            if len(ending) < settings.longest  # the others never came to a stop
        ]

    def _prefixes(self, pair: Written, opening: Opening) -> list[list[int]]:
        verb, fit = self.reader.word(pair.verb), self.reader.word(pair.fit or pair.verb)
        literal = self.reader.start(prompts.literal_context(words.form_of(pair.verb)))
        return [[*opening.tokens, *verb], [*opening.tokens, *fit], [*literal, *verb]]

    def _score(self, drafts: list[Draft]) -> list[Candidate]:
        uses, scores, settings = [], [], self.settings
        for draft, fluency in zip(drafts, self._fluencies(drafts), strict=True):
            before, verb = f"{draft.opening.text} ", draft.pair.verb
            span = (len(before), len(before) + len(verb))
            uses.append((f"{before}{verb}{self.model.spell(draft.ending)}.", span))
            scores.append(draft.opening.score + fluency + settings.token_reward * len(draft.ending))
        chances = self.metaphoricity(uses) if self.metaphoricity and uses else [1.0] * len(uses)
        return [
            Candidate(*use, score + settings.detector_weight * math.log(max(chance, 1e-3)))
            for use, score, chance in zip(uses, scores, chances, strict=True)
        ]

    def _fluencies(self, drafts: list[Draft]) -> list[float]:
        """The ending's mean log probability in two readings: as a metaphor, and in plain prose."""
        cases = [
            (context + self.reader.word(pair.verb), (*ending, self.model.end))
            for pair, opening, ending in drafts
            for context in (opening.tokens, self.reader.start(prompts.reported(opening.text)))
        ]
        both = self.reader.log_likelihoods(cases)
        return [(first + second) / 2 for first, second in zip(both[::2], both[1::2], strict=True)]
