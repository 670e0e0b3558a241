"""What a detector learns from, and its settings. Free of torch, as pages check them."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import regex

from kb_mapping.errors import MappingError

Span = tuple[int, int]

ENGLISH_ENCODER, MULTILINGUAL_ENCODER = "FacebookAI/roberta-base", "FacebookAI/xlm-roberta-base"
THRESHOLD = 0.5  # the score from which a span is a metaphor
WORD = regex.compile(r"[\p{L}\p{N}][\p{L}\p{M}\p{N}\p{Cf}]*")


class Example(NamedTuple):
    """A literal one without a span says that the whole text has no metaphor."""

    lang: str
    text: str
    span: Span | None
    is_metaphor: bool


class Scored(NamedTuple):
    span: Span
    score: float  # that it is a metaphor
    candidacy: float  # that the examples would label such a word, either way

    @property
    def is_metaphor(self) -> bool:
        return self.score >= THRESHOLD


@dataclass(frozen=True)
class Settings:
    """What is left empty is chosen to suit the examples and the encoder."""

    encoder: str = ""
    epochs: int | None = None
    layers: int | None = None  # kept, from the bottom
    tuned_layers: int | None = None  # the top ones of those kept
    seed: int = 0

    def __post_init__(self) -> None:
        for name in ("epochs", "layers", "tuned_layers"):
            if (count := getattr(self, name)) is not None and not 1 <= count <= 100:
                raise MappingError(f"The number of {name.replace('_', ' ')} is from 1 to 100.")
        if not 0 <= self.seed < 2**32:
            raise MappingError(f"The seed is from 0 to {2**32 - 1}.")


def words_in(text: str) -> list[Span]:
    return [found.span() for found in WORD.finditer(text)]


def overlap(one: Span, other: Span) -> bool:
    return one[0] < other[1] and other[0] < one[1]


def by_majority(examples: Iterable[Example], left_out: Counter[str]) -> list[Example]:
    """One example a span, however often it was labelled."""
    votes = defaultdict(list)
    for example in examples:
        votes[example.text, example.span].append(example)
    kept = []
    for same in votes.values():
        lead = sum(1 if example.is_metaphor else -1 for example in same)
        if lead:
            kept.append(same[0]._replace(is_metaphor=lead > 0))
        if len(same) > 1:
            cause = "repeats of a span" if lead else "labels that contradict each other"
            left_out[cause] += len(same) - bool(lead)
    return kept
