"""Examples as weighted targets for the network's two outputs.

Most data sets label a chosen span, and say nothing about the other words, of which some are
metaphors. Those words therefore teach only the second output: which words get chosen.
"""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kb_mapping.detection.examples import Example, Span, overlap, words_in
from kb_mapping.detection.windows import Pieces, Window, windows_of

CORE, MARGIN = 16, 4
CANDIDATE_WEIGHT = 0.3  # of the second output, against the first
UNLABELLED_WEIGHT = 0.15  # of a word, against a labelled span
FEWEST_LITERAL = 0.1  # of the spans; with fewer, the unlabelled words must stand in for them


class Target(NamedTuple):
    is_metaphor: float
    is_candidate: float
    metaphor_weight: float
    candidate_weight: float


class Lesson(NamedTuple):
    text: str
    spans: list[Span]
    targets: list[Target]
    labelled: int  # the first so many spans; a window without any of them is not read


def lacks_literal_spans(examples: Sequence[Example]) -> bool:
    labels = [example.is_metaphor for example in examples if example.span]
    return labels.count(False) < FEWEST_LITERAL * len(labels)


def lessons_of(examples: Sequence[Example]) -> list[Lesson]:
    by_text = defaultdict(list)
    for example in examples:
        by_text[example.text].append(example)
    labels = [example.is_metaphor for example in examples if example.span]
    stands_in = lacks_literal_spans(examples)
    # Halfway to balanced classes, which puts the best F1 near a score of 0.5.
    boost = 1 if stands_in else (labels.count(False) / labels.count(True)) ** 0.5
    lessons = []
    for text, its_examples in by_text.items():
        marked = {each.span: each.is_metaphor for each in its_examples if each.span}
        others = [word for word in words_in(text) if not any(overlap(word, s) for s in marked)]
        is_rest_literal = stands_in or any(each.span is None for each in its_examples)
        other = Target(
            0, 0, UNLABELLED_WEIGHT * is_rest_literal, UNLABELLED_WEIGHT * CANDIDATE_WEIGHT
        )
        targets = [Target(y, 1, boost if y else 1, CANDIDATE_WEIGHT) for y in marked.values()]
        targets += [other] * len(others)
        lessons.append(Lesson(text, [*marked, *others], targets, len(marked) or len(others)))
    return lessons


def cropped(
    lesson: Lesson, pieces: Pieces, chance: random.Random
) -> Iterator[tuple[Window, list[Target]]]:
    """The tiles fall at random, or a word's place in its window would give its label away."""
    for window in windows_of(pieces, lesson.spans, CORE, MARGIN, chance.randrange(CORE)):
        if window.numbers[0] < lesson.labelled:
            yield window, [lesson.targets[number] for number in window.numbers]
