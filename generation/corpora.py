"""What each of the four trainings learns from."""

from collections import defaultdict
from collections.abc import Callable, Iterable

import numpy as np

from generation.dataset import Dataset, at_verbs
from generation.pairs import Metaphor
from generation.senses import mark_senses
from generation.text import bare
from generation.vectors import Vectors, unit_rows
from generation.vocabulary import Vocabulary
from generation.wordnet import VerbTable, load_verb_table

Sentences = Callable[[], Iterable[list[str]]]  # tagged; a function, so that they can be streamed


def corpus_for(
    training: str, sentences: Sentences, size: int, metaphors: Iterable[Metaphor]
) -> tuple[Dataset, Vocabulary]:
    """`training` is one of `coverage.TRAININGS`. Only the metaphor corpus reads `metaphors`."""
    if training == "metaphor":
        return metaphor_corpus(sentences, size, metaphors)
    if training == "sense":
        return sense_corpus(sentences, size, load_verb_table())
    return normal_corpus(sentences, size)


def normal_corpus(sentences: Sentences, size: int) -> tuple[Dataset, Vocabulary]:
    vocabulary = Vocabulary.of(sentences(), size)
    return Dataset.of(at_verbs(sentences()), vocabulary), vocabulary


def metaphor_corpus(
    sentences: Sentences, size: int, metaphors: Iterable[Metaphor]
) -> tuple[Dataset, Vocabulary]:
    """Only the sentences with a metaphor, which grow from their metaphorical verbs."""
    positions = defaultdict(list)
    for metaphor in metaphors:
        positions[metaphor.sentence].append(metaphor.position)

    def anchored() -> Iterable[tuple[list[str], list[int]]]:
        return ((tokens, positions[at]) for at, tokens in enumerate(sentences()) if at in positions)

    vocabulary = Vocabulary.of((tokens for tokens, _ in anchored()), size)
    return Dataset.of(anchored(), vocabulary), vocabulary


def sense_corpus(sentences: Sentences, size: int, table: VerbTable) -> tuple[Dataset, Vocabulary]:
    lines = [" ".join(tokens) for tokens in mark_senses(sentences, table)]  # smaller than lists
    return normal_corpus(lambda: map(str.split, lines), size)


def initial_embeddings(vocabulary: Vocabulary, vectors: Vectors) -> np.ndarray:
    """The CBOW vectors, which know rare verbs from more text than the training sample holds."""
    dimensions = vectors.inputs.shape[1]
    embeddings = np.random.default_rng(0).standard_normal((len(vocabulary), dimensions), np.float32)
    rows = np.array([vectors.index.get(bare(token), -1) for token in vocabulary.tokens])
    embeddings[rows >= 0] = vectors.inputs[rows[rows >= 0]] - vectors.inputs.mean(axis=0)
    return unit_rows(embeddings) * np.float32(0.5 * dimensions**0.5)
