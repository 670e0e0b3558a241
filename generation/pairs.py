"""Algorithm 1: a verb's fit word in a sentence, and whether the two make a metaphorical pair."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import chain, compress, count, islice, repeat
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from generation.text import bare, is_verb
from generation.vectors import Vectors, unit_rows
from generation.wordnet import VerbTable

CHUNK = 250_000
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
        self.form_ids, self.candidates = cache(self._form_ids), cache(self._candidates)

    def search(self, sentences: list[list[str]], first: int) -> Iterable[Metaphor]:
        ids, marked = self._encode(sentences)
        lengths = np.fromiter(map(len, sentences), np.int64, len(sentences))
        sentence_of, known = np.repeat(np.arange(len(sentences)), lengths), ids >= 0
        cells = (np.ones(known.sum(), bool), (sentence_of[known], ids[known]))
        holds = csr_array(cells, shape=(len(sentences), len(self.vectors.words)))  # each word once
        sums = holds.astype(np.float32) @ self.vectors.inputs

        places = np.flatnonzero(marked & known & (np.diff(holds.indptr) > 1)[sentence_of])
        verbs, rows = ids[places], sentence_of[places]
        fits, order = np.empty(len(places), object), np.argsort(verbs)
        for uses in filter(len, np.split(order, np.flatnonzero(np.diff(verbs[order])) + 1)):
            verb = int(verbs[uses[0]])
            # The mean's divisor and the context's norm change no ranking, so the sum serves.
            fits[uses] = self._fits(verb, sums[rows[uses]] - self.vectors.inputs[verb])
        found = np.flatnonzero(fits)
        positions = places[found] - (np.cumsum(lengths) - lengths)[rows[found]]
        words = map(self.vectors.words.__getitem__, verbs[found].tolist())
        fields = ((rows[found] + first).tolist(), positions.tolist(), words, fits[found])
        return map(Metaphor._make, zip(*fields, strict=True))

    def _encode(self, sentences: list[list[str]]) -> tuple[np.ndarray, np.ndarray]:
        """For each token its word's row in the vectors, or -1; and whether it is marked `.v`."""
        codes: dict[str, int] = defaultdict(count().__next__)
        coded = np.fromiter(map(codes.__getitem__, chain.from_iterable(sentences)), np.int64)
        ids = np.array([self.vectors.index.get(bare(token), -1) for token in codes], np.int64)
        return ids[coded], np.array([is_verb(token) for token in codes], bool)[coded]

    def _fits(self, verb_id: int, contexts: np.ndarray) -> list[str]:
        """For each context the fit word, or nothing where the use is literal."""
        verb, words = self.vectors.words[verb_id], self.vectors.words
        if not (lemmas := self.table.lemmas(verb)):
            return [""] * len(contexts)
        candidates, own = self.candidates(tuple(lemmas))
        best = candidates[(contexts @ self.unit_out[candidates].T).argmax(axis=1)].tolist()
        winners = list(set(best))
        is_far = self.unit_in[winners] @ self.unit_in[verb_id] <= self.epsilon
        far = (at for at in compress(winners, is_far.tolist()) if words[at] not in own)
        inflected = ((at, self.table.inflect_like(words[at], verb)) for at in far)
        fits = {at: fit for at, fit in inflected if fit not in own}
        return list(map(fits.get, best, repeat("")))

    def _candidates(self, lemmas: tuple[str, ...]) -> tuple[np.ndarray, set[str]]:
        """Their rows in the vectors, and the verb's own forms. Its inflections share both."""
        related = set().union(*map(self.table.related, lemmas))
        own = set().union(*map(self.table.forms, lemmas))
        return np.array(sorted(set().union(*map(self.form_ids, related)))), own

    def _form_ids(self, lemma: str) -> list[int]:
        index = self.vectors.index
        return [index[form] for form in self.table.forms(lemma) if form in index]
