"""The measures of the paper's Table 1, and Algorithm 1's record as a detector."""

import math
from collections import Counter
from collections.abc import Container, Iterable
from dataclasses import dataclass
from itertools import chain

from generation.wordnet import VerbTable

START, STOP = "<s>", "</s>"
DISCOUNT = 0.75


class TrigramModel:
    """Interpolated Kneser-Ney, with one discount."""

    def __init__(self, sentences: Iterable[list[str]]) -> None:
        trigrams = Counter(chain.from_iterable(map(_trigrams, sentences)))
        bigrams = Counter(gram[1:] for gram in trigrams)  # by the number of words before them
        self.counts = [Counter(gram[1:] for gram in bigrams), bigrams, trigrams]
        self.totals: Counter[tuple[str, ...]] = Counter()
        self.kinds: Counter[tuple[str, ...]] = Counter()
        for gram, count in chain.from_iterable(counts.items() for counts in self.counts):
            self.totals[gram[:-1]] += count
            self.kinds[gram[:-1]] += 1

    def probability(self, gram: tuple[str, ...]) -> float:
        """Of the last word after the others; 0 for a word that was never seen."""
        count, context = self.counts[len(gram) - 1][gram], gram[:-1]
        if not context:
            return count / self.totals[context]
        lower = self.probability(gram[1:])
        if not self.totals[context]:
            return lower
        return (max(count - DISCOUNT, 0) + DISCOUNT * self.kinds[context] * lower) / self.totals[
            context
        ]

    def perplexity(self, sentences: list[list[str]]) -> float:
        """Equation 5: over all tokens and sentence ends, less the unknown words."""
        grams = chain.from_iterable(map(_trigrams, sentences))
        logs = [math.log10(p) for p in map(self.probability, grams) if p]
        return float(10 ** (-sum(logs) / len(logs)))


def _trigrams(tokens: list[str]) -> Iterable[tuple[str, ...]]:
    padded = [START, START, *tokens, STOP]
    return zip(padded, padded[1:], padded[2:], strict=False)


@dataclass(frozen=True)
class Measures:
    sentences: int
    average_length: float
    tokens: int
    distinct_words: int
    perplexity: float
    with_verb: float  # the share of sentences that hold their verb, in any form
    novel: float  # the share that the corpus lacks


def measure(
    sentences: list[list[str]],
    verbs: list[str],
    scorer: TrigramModel,
    corpus: Container[str],
    table: VerbTable,
) -> Measures:
    """`corpus` holds sentences as normalised tokens, joined by spaces."""
    count, tokens = len(sentences), list(chain.from_iterable(sentences))
    holding = [table.own_forms(verb) & set(s) for s, verb in zip(sentences, verbs, strict=True)]
    return Measures(
        sentences=count,
        average_length=len(tokens) / count,
        tokens=len(tokens),
        distinct_words=len(set(tokens)),
        perplexity=scorer.perplexity(sentences),
        with_verb=sum(map(bool, holding)) / count,
        novel=sum(" ".join(sentence) not in corpus for sentence in sentences) / count,
    )


def detection_scores(truth: list[bool], called: list[bool]) -> dict[str, float]:
    """For the metaphor class."""
    hits = sum(real and said for real, said in zip(truth, called, strict=True))
    right = sum(real == said for real, said in zip(truth, called, strict=True))
    return {
        "precision": hits / max(sum(called), 1),
        "recall": hits / max(sum(truth), 1),
        "f1": 2 * hits / max(sum(called) + sum(truth), 1),
        "accuracy": right / len(truth),
    }
