"""The settings of each stage, and three sizes of them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Sampling:
    sentences: int
    longest: int = 50  # in tokens; sentences with a wanted verb may always have 50
    per_wanted_verb: int = 300
    seed: int = 0


@dataclass(frozen=True)
class Cbow:
    dimensions: int
    epochs: int = 5
    window: int = 5
    min_count: int = 5
    seed: int = 0


@dataclass(frozen=True)
class Training:
    vocabulary: int
    hidden: int
    epochs: int
    batch_tokens: int
    learning_rate: float
    layers: int = 2
    dropout: float = 0.2
    seed: int = 0


@dataclass(frozen=True)
class Decoding:
    beam: int = 5  # for each input, so 5 + 5 in the joint search
    longest_side: int = 24  # tokens before the verb, and after it
    repeats: bool = False  # of two adjacent words, which small models fall into
    # Never written, like <unk>: `#` shows raters that a machine wrote a sentence, and a small model
    # leaves quotes and brackets unclosed.
    banned: tuple[str, ...] = ("#", '"', "(", ")", "[", "]")


@dataclass(frozen=True)
class Settings:
    sampling: Sampling
    cbow: Cbow
    training: Training
    sense_vocabulary: int
    pairs: int  # how many to generate for
    epsilon: float = 0.6
    decoding: Decoding = Decoding()


SIZES = {
    "demo": Settings(
        Sampling(15_000, longest=35),
        Cbow(64, epochs=15, min_count=3),
        Training(6000, hidden=192, epochs=4, batch_tokens=768, learning_rate=0.006, layers=1),
        sense_vocabulary=7000,
        pairs=100,
    ),
    "small": Settings(
        Sampling(170_000, longest=24),
        Cbow(128),
        Training(
            24_000,
            hidden=384,
            epochs=3,
            batch_tokens=1536,
            learning_rate=0.003,
            layers=1,
            dropout=0.1,
        ),
        sense_vocabulary=28_000,
        pairs=1555,
    ),
    "paper": Settings(
        Sampling(461_685),
        Cbow(256),
        Training(120_000, hidden=512, epochs=5, batch_tokens=16_384, learning_rate=0.003),
        sense_vocabulary=165_000,
        pairs=1555,
    ),
}
