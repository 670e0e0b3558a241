"""Training sentences as token ids, and their batches."""

from array import array
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from generation.text import is_verb
from generation.vocabulary import END, UNKNOWN, Vocabulary

PADDING = -1

Anchored = tuple[list[str], list[int]]  # a sentence, and the positions that it may grow from


def at_verbs(sentences: Iterable[list[str]]) -> Iterator[Anchored]:
    for tokens in sentences:
        yield tokens, [at for at, token in enumerate(tokens) if is_verb(token)]


@dataclass(frozen=True)
class Batch:
    """Rows of ids that end in END and are padded with PADDING."""

    sentences: np.ndarray
    leftward: np.ndarray  # from the verb back to the sentence's start


@dataclass(frozen=True)
class Dataset:
    """Plain arrays, which `numpy.savez` can carry to a machine that has only torch."""

    ids: np.ndarray  # all sentences, one after another
    starts: np.ndarray  # of each sentence in `ids`, and the end of the last
    anchors: np.ndarray  # places in `ids`; each sentence has at least one

    @classmethod
    def of(cls, sentences: Iterable[Anchored], vocabulary: Vocabulary) -> "Dataset":
        """Leaves out the sentences that have no anchor in the vocabulary."""
        ids, starts, anchors = array("i"), array("q", [0]), array("q")
        for tokens, positions in sentences:
            encoded = vocabulary.encode(tokens)
            if known := [len(ids) + at for at in positions if encoded[at] != UNKNOWN]:
                anchors.extend(known)
                ids.extend(encoded)
                starts.append(len(ids))
        return cls(np.asarray(ids), np.asarray(starts), np.asarray(anchors))

    def __len__(self) -> int:
        return len(self.starts) - 1

    def split(self, count: int) -> tuple["Dataset", "Dataset"]:
        """The first `count` sentences, and the others."""
        cut = self.starts[count]
        before = self.anchors < cut
        return (
            Dataset(self.ids[:cut], self.starts[: count + 1], self.anchors[before]),
            Dataset(self.ids[cut:], self.starts[count:] - cut, self.anchors[~before] - cut),
        )

    def batch_count(self, batch_tokens: int) -> int:
        return max(1, min(len(self), len(self.ids) // batch_tokens))

    def batches(self, batch_tokens: int, chance: np.random.Generator) -> Iterator[Batch]:
        """One epoch. Sentences of like shape go together, so that little is padding."""
        starts, lengths = self.starts[:-1], np.diff(self.starts)
        anchors = self._draw_anchors(chance)
        order = np.lexsort((chance.random(len(self)), (anchors - starts) // 5, lengths // 4))
        count = self.batch_count(batch_tokens)
        cuts = np.searchsorted(
            np.cumsum(lengths[order]), np.arange(1, count) * len(self.ids) / count
        )
        groups = np.split(order, cuts)
        for rows in (groups[at] for at in chance.permutation(count) if len(groups[at])):
            yield Batch(
                self._rows(starts[rows], lengths[rows], 1),
                self._rows(anchors[rows], anchors[rows] - starts[rows] + 1, -1),
            )

    def _draw_anchors(self, chance: np.random.Generator) -> np.ndarray:
        """One for each sentence. Rare verbs are favoured, as they have the fewest chances."""
        verbs = self.ids[self.anchors]
        waits = chance.exponential(np.bincount(verbs)[verbs] ** 0.5)
        sentence = np.searchsorted(self.starts, self.anchors, side="right") - 1
        order = np.lexsort((waits, sentence))
        return self.anchors[order[np.unique(sentence[order], return_index=True)[1]]]

    def _rows(self, firsts: np.ndarray, lengths: np.ndarray, direction: int) -> np.ndarray:
        steps = np.arange(lengths.max() + 1)
        rows = self.ids.take(firsts[:, None] + direction * steps, mode="clip").astype(np.int64)
        return np.select(
            [steps < lengths[:, None], steps == lengths[:, None]], [rows, END], PADDING
        )
