"""The sense corpus: verbs marked with a WordNet sense by the simplified Lesk method."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cache

from generation.text import as_verb, bare, is_verb
from generation.wordnet import VerbTable

MIN_SENSE_COUNT = 10


def mark_senses(
    sentences: Callable[[], Iterable[list[str]]], table: VerbTable
) -> Iterator[list[str]]:
    """Reads `sentences()` twice. A sense seen 9 times or fewer is left as plain `word.v`."""

    @cache
    def signatures(verb: str) -> list[set[str]]:
        own = set(map(_stem, table.own_forms(verb)))
        return [
            set(map(_stem, sense["signature"] + sense["synonyms"] + sense["hypernyms"])) - own
            for sense in table.senses(verb)
        ]

    def with_sense(token: str, context: set[str]) -> str:
        overlaps = [len(context & signature) for signature in signatures(bare(token))]
        # A tie goes to the earlier sense, which WordNet knows as the commoner.
        return as_verb(bare(token), overlaps.index(max(overlaps)) + 1) if overlaps else token

    senses = []
    for tokens in sentences():
        context = {_stem(bare(token)) for token in tokens}
        senses += [with_sense(token, context) for token in tokens if is_verb(token)]
    counts, in_order = Counter(senses), iter(senses)
    for tokens in sentences():
        marked = [next(in_order) if is_verb(token) else token for token in tokens]
        yield [
            new if counts[new] >= MIN_SENSE_COUNT else old
            for old, new in zip(tokens, marked, strict=True)
        ]


def _stem(word: str) -> str:
    return word.removesuffix("s")
