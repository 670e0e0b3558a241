"""Concepts for a span from similar spans: kernel ridge regression over embeddings and letters."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

# Chosen by cross-validation on the paper's English development data.
SHARPNESS, LETTERS_WEIGHT, RIDGE, NAME_WEIGHT = 1.5, 0.3, 1.0, 0.8
MAX_SPANS = 10_000  # the commonest; memory grows with the square
NEIGHBOURS, BATCH = 3, 1000

Embed = Callable[[Sequence[str]], np.ndarray]


class Guess(NamedTuple):
    concept: str
    confidence: float
    neighbours: list[str]


@dataclass
class SimilarSpans:
    spans: np.ndarray
    vectors: np.ndarray
    concepts: np.ndarray
    concept_vectors: np.ndarray
    shares: np.ndarray  # [span, concept]: how many of the span's examples have the concept
    coefficients: np.ndarray  # the same shape

    @classmethod
    def fit(cls, labelled: Iterable[tuple[str, Sequence[str]]], embed: Embed) -> "SimilarSpans":
        from scipy.linalg import solve

        counts: Counter[str] = Counter()
        labels: Counter[tuple[str, str]] = Counter()
        for span, its_concepts in labelled:
            counts[span] += 1
            labels.update((span, concept) for concept in its_concepts)
        spans, sizes = zip(*counts.most_common(MAX_SPANS), strict=True)
        concepts = sorted({concept for _, concept in labels})
        shares = np.array([[labels[s, c] / counts[s] for c in concepts] for s in spans], np.float32)
        names = embed([concept.lower().replace("_", " ") for concept in concepts])
        vectors = embed(spans).astype(np.float16)
        model = cls(np.array(spans), vectors, np.array(concepts), names, shares, shares)
        kernel = model._kernel(spans, model._vectors)
        kernel[np.diag_indices_from(kernel)] += RIDGE / np.array(sizes)
        residuals = shares - model._prior(model._vectors)
        model.coefficients = solve(kernel.T, residuals, assume_a="pos", overwrite_a=True)
        return model

    def guess(self, spans: Sequence[str], embed: Embed) -> list[Guess]:
        batches = (spans[start : start + BATCH] for start in range(0, len(spans), BATCH))
        return [guess for batch in batches for guess in self._guess(batch, embed)]

    def _guess(self, spans: Sequence[str], embed: Embed) -> list[Guess]:
        new = [span for span in dict.fromkeys(spans) if span not in self._places]
        embedded = dict(zip(new, embed(new) if new else (), strict=True))
        vectors = np.array(
            [embedded[s] if s in embedded else self._vectors[self._places[s]] for s in spans]
        )
        kernel = self._kernel(spans, vectors)
        guesses = []
        for likeness, scores in zip(
            kernel, kernel @ self.coefficients + self._prior(vectors), strict=True
        ):
            best = scores.argmax()
            bearers = np.flatnonzero(self.shares[:, best])
            nearest = bearers[np.argsort(-likeness[bearers], kind="stable")[:NEIGHBOURS]]
            confidence = round(float(scores[best].clip(0.01, 0.99)), 4)
            guesses.append(
                Guess(str(self.concepts[best]), confidence, self.spans[nearest].tolist())
            )
        return guesses

    def _kernel(self, spans: Sequence[str], vectors: np.ndarray) -> np.ndarray:
        kernel = vectors @ self._vectors.T
        kernel -= 1
        kernel *= SHARPNESS
        np.exp(kernel, out=kernel)
        kernel += (LETTERS_WEIGHT * _letters(spans) @ self._known_letters).toarray()
        return kernel

    def _prior(self, vectors: np.ndarray) -> np.ndarray:
        """Before any example, a span leans to the concepts whose names it is like."""
        likeness = vectors @ self.concept_vectors.T
        return NAME_WEIGHT * np.maximum(likeness - likeness.mean(axis=1, keepdims=True), 0)

    @cached_property
    def _vectors(self) -> np.ndarray:
        return self.vectors.astype(np.float32)

    @cached_property
    def _places(self) -> dict[str, int]:
        return {span: place for place, span in enumerate(self.spans.tolist())}

    @cached_property
    def _known_letters(self) -> Any:
        return _letters(self.spans.tolist()).T.tocsr()


def _letters(spans: Sequence[str]) -> Any:
    from sklearn.feature_extraction.text import HashingVectorizer

    grams = HashingVectorizer(
        analyzer="char_wb", ngram_range=(3, 5), alternate_sign=False, dtype=np.float32
    )
    return grams.transform(spans)
