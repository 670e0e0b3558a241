"""Which sentences of a corpus are trained on, and which are held out."""

import random
import zlib
from collections import Counter
from collections.abc import Collection, Iterable

from generation.settings import Sampling


def is_held_out(line: str) -> bool:
    """One sentence in ten, by its normalised text, so that its duplicates are held out too."""
    return zlib.crc32(line.encode()) % 10 == 0


def sample_sentences(
    lines: Iterable[str], wanted: Collection[str], settings: Sampling
) -> list[str]:
    """A seeded sample of lines of tokens, filled first with those that have a `wanted` word."""
    chance, wanted = random.Random(settings.seed), set(wanted)
    seen: Counter[str] = Counter()
    pools: dict[str, list[str]] = {"": []}

    def offer(pool: str, size: int, line: str) -> None:  # reservoir sampling
        seen[pool] += 1
        kept = pools.setdefault(pool, [])
        if len(kept) < size:
            kept.append(line)
        elif (at := chance.randrange(seen[pool])) < size:
            kept[at] = line

    for line in lines:
        tokens = line.lower().split()
        for word in sorted(wanted.intersection(tokens)):
            offer(word, settings.per_wanted_verb, line)
        if len(tokens) <= settings.longest:
            offer("", settings.sentences, line)
    general = pools.pop("")
    favoured = [line for pool in pools.values() for line in pool]
    chance.shuffle(favoured)
    chance.shuffle(general)
    sample = list(dict.fromkeys(favoured + general))[: settings.sentences]
    chance.shuffle(sample)
    return sample
