"""CBOW word vectors, with both their IN and their OUT matrix."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from generation.errors import GenerationError
from generation.settings import Cbow


@dataclass(frozen=True)
class Vectors:
    words: list[str]
    inputs: np.ndarray
    outputs: np.ndarray

    @cached_property
    def index(self) -> dict[str, int]:
        return {word: at for at, word in enumerate(self.words)}

    def save(self, path: Path) -> None:
        words = np.frombuffer("\n".join(self.words).encode(), np.uint8)
        np.savez(path, words=words, inputs=self.inputs, outputs=self.outputs)

    @classmethod
    def load(cls, path: Path) -> "Vectors":
        with np.load(path) as saved:
            words = saved["words"].tobytes().decode().split("\n")
            return cls(words, saved["inputs"], saved["outputs"])


def train_vectors(
    lines: Path, settings: Cbow, progress: Callable[[float], None] = lambda share: None
) -> Vectors:
    """`lines` has one sentence of normalised tokens a line. Only one thread is repeatable."""
    from gensim.models import Word2Vec
    from gensim.models.callbacks import CallbackAny2Vec

    class Reporter(CallbackAny2Vec):
        done = 0

        def on_epoch_end(self, model: Word2Vec) -> None:
            self.done += 1
            progress(self.done / settings.epochs)

    model = Word2Vec(
        vector_size=settings.dimensions,
        window=settings.window,
        min_count=settings.min_count,
        seed=settings.seed,
        workers=int(os.environ.get("OMP_NUM_THREADS") or os.cpu_count() or 1),
    )
    model.build_vocab(corpus_file=str(lines))
    if not len(model.wv):
        raise GenerationError(f"No word occurs {settings.min_count} times. Use a larger corpus.")
    model.train(
        corpus_file=str(lines),
        total_words=model.corpus_total_words,
        epochs=settings.epochs,
        callbacks=[Reporter()],
    )
    return Vectors(list(model.wv.index_to_key), model.wv.vectors, model.syn1neg)


def unit_rows(matrix: np.ndarray) -> np.ndarray:
    return matrix / np.maximum(np.linalg.norm(matrix, axis=1, keepdims=True), 1e-12)
