"""Algorithm 1: a verb's fit word in a sentence, and whether the two make a metaphorical pair."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice, repeat
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from generation.text import bare, is_verb
from generation.vectors import Vectors, unit_rows
from generation.wordnet import VerbTable

CHUNK = 50_000
EXAMPLES = 3


class Metaphor(NamedTuple):
    sentence: int
    position: int
    verb: str
    fit: str  # inflected like the verb


@dataclass
class Pair:
    verb: str
    fit: str
    count: int = 0
    examples: list[int] = field(default_factory=list)  # numbers of sentences


def find_metaphors(
    sentences: Iterable[list[str]], vectors: Vectors, table: VerbTable, epsilon: float = 0.6
) -> Iterator[Metaphor]:
    """Judges each token marked `.v`. One that the vectors or WordNet lack is taken as literal."""
    finder, rest, first = _Finder(vectors, table, epsilon), iter(sentences), 0
    while chunk := list(islice(rest, CHUNK)):
        yield from finder.search(chunk, first)
        first += len(chunk)


def count_pairs(metaphors: Iterable[Metaphor]) -> list[Pair]:
    """The commonest first."""
    pairs: dict[tuple[str, str], Pair] = {}
    for sentence, _, verb, fit in metaphors:
        pair = pairs.setdefault((verb, fit), Pair(verb, fit))
        pair.count += 1
        if len(pair.examples) < EXAMPLES and sentence not in pair.examples:
            pair.examples.append(sentence)
    return sorted(pairs.values(), key=lambda pair: (-pair.count, pair.verb, pair.fit))


class _Finder:
    """Judges all uses of one verb form with one product of matrices."""

    def __init__(self, vectors: Vectors, table: VerbTable, epsilon: float) -> None:
        self.vectors, self.table, self.epsilon = vectors, table, epsilon
        self.unit_in, self.unit_out = unit_rows(vectors.inputs), unit_rows(vectors.outputs)
        self.candidates: dict[str, tuple[list[int], set[str]]] = {}
        self.fits: dict[tuple[str, int], str] = {}

    def search(self, sentences: list[list[str]], first: int) -> list[Metaphor]:
        index, tokens = self.vectors.index, list(chain.from_iterable(sentences))
        distinct = set(tokens)
        word_ids = {token: index.get(bare(token), -1) for token in distinct}
        ids = np.fromiter(map(word_ids.__getitem__, tokens), np.int64, len(tokens))
        verb_ids = {token: word_ids[token] for token in distinct if is_verb(token)}
        verbs = np.fromiter(map(verb_ids.get, tokens, repeat(-1)), np.int64, len(tokens))
        lengths = np.fromiter(map(len, sentences), np.int64, len(sentences))
        sentence_of = np.repeat(np.arange(len(sentences)), lengths)
        starts, known = np.cumsum(lengths) - lengths, ids >= 0
        cells = (np.ones(known.sum(), bool), (sentence_of[known], ids[known]))
        holds = csr_array(cells, shape=(len(sentences), len(index)))  # a set: repeats count once
        sums = holds.astype(np.float32) @ self.vectors.inputs

        uses = defaultdict(list)
        judged = np.flatnonzero((verbs >= 0) & (np.diff(holds.indptr) > 1)[sentence_of])
        for at, verb_id in zip(judged.tolist(), verbs[judged].tolist(), strict=True):
            uses[verb_id].append(at)
        found = []
        for verb_id, places in uses.items():
            rows, verb = sentence_of[places], self.vectors.words[verb_id]
            # The mean's divisor and the context's norm change no ranking, so the sum serves.
            fits = self._fits(verb, sums[rows] - self.vectors.inputs[verb_id])
            where = zip(
                (rows + first).tolist(), (places - starts[rows]).tolist(), fits, strict=True
            )
            found += [Metaphor(row, at, verb, fit) for row, at, fit in where if fit]
        return sorted(found)

    def _fits(self, verb: str, contexts: np.ndarray) -> list[str]:
        """For each context the fit word, or nothing where the use is literal."""
        index = self.vectors.index
        if verb not in self.candidates:
            known = sorted(index[word] for word in self.table.candidates(verb) if word in index)
            self.candidates[verb] = known, self.table.own_forms(verb)
        candidates, own = self.candidates[verb]
        best = (contexts @ self.unit_out[candidates].T).argmax(axis=1).tolist()
        for at in set(best):
            if (verb, at) not in self.fits:
                word = self.vectors.words[candidates[at]]
                is_far = self.unit_in[candidates[at]] @ self.unit_in[index[verb]] <= self.epsilon
                fit = self.table.inflect_like(word, verb) if is_far and word not in own else ""
                self.fits[verb, at] = "" if fit in own else fit
        return [self.fits[verb, at] for at in best]
