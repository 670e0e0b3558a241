"""How far annotators agree, before any settlement. docs/annotation.md defines each measure."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import regex

from metaeval.corpora.annotation.alpha import Labels, set_alpha
from metaeval.corpora.annotation.marks import Mark, meaning_of
from metaeval.corpora.annotation.outcomes import with_opinions
from metaeval.corpora.models import AnnotationSet
from metaeval.formats.annotations import Span
from metaeval.formats.annotations.record import SIDES

WORD = regex.compile(r"\w+")  # with its accents and zero-width non-joiners
YES, NO = frozenset([True]), frozenset([False])
MEASURES = {
    "metaphor": ("Whether a sentence has a metaphor", "alpha", "sentence"),
    "source_words": ("Which words are a source", "alpha", "word"),
    "target_words": ("Which words are a target", "alpha", "word"),
    "source_spans": ("Source spans, matched exactly", "F1", "span"),
    "target_spans": ("Target spans, matched exactly", "F1", "span"),
    "source_concepts": ("Source concepts", "alpha (MASI)", "shared span"),
    "target_concepts": ("Target concepts", "alpha (MASI)", "shared span"),
}


@dataclass
class Measure:
    title: str
    statistic: str
    unit: str
    value: float | None  # None where there is nothing to measure, or no variation
    count: int

    @property
    def shown(self) -> str:
        return "undefined" if self.value is None else f"{self.value:.2f}"


@dataclass
class AnnotatorPair:
    a: str
    b: str
    sentences: int
    identical: int


@dataclass
class Agreement:
    sentences: int
    with_suggestions: int  # sentences in which someone saw them
    measures: dict[str, Measure]
    pairs: list[AnnotatorPair]


def agreement_of(annotation_set: AnnotationSet) -> Agreement:
    tally = _Tally()
    for passage, opinions in with_opinions(annotation_set.passages.filter(answer_count__gt=1)):
        answers = {
            one.author: [mark for mark in one.marks if not mark.is_literal]
            for one in opinions
            if one.author and not one.is_settlement
        }
        if len(answers) > 1:
            tally.add(passage.text, answers)
    return Agreement(
        tally.units["metaphor"].total(),
        tally.with_suggestions,
        {name: Measure(*wording, *tally.result(name)) for name, wording in MEASURES.items()},
        [AnnotatorPair(*two, n, tally.identical[two]) for two, n in sorted(tally.shared.items())],
    )


class _Tally:
    def __init__(self) -> None:
        self.with_suggestions = 0
        self.units: dict[str, Counter[tuple[Labels, ...]]] = defaultdict(Counter)
        self.spans: Counter[str] = Counter()
        self.compared: Counter[str] = Counter()  # a span counts once for each other annotator
        self.matched: Counter[str] = Counter()
        self.shared: Counter[tuple[str, str]] = Counter()
        self.identical: Counter[tuple[str, str]] = Counter()

    def add(self, text: str, by_name: dict[str, list[Mark]]) -> None:
        meanings = {name: meaning_of(marks) for name, marks in by_name.items()}
        for a, b in combinations(sorted(by_name), 2):
            self.shared[a, b] += 1
            self.identical[a, b] += meanings[a] == meanings[b]
        answers = list(by_name.values())
        self.with_suggestions += any(mark.suggested for marks in answers for mark in marks)
        self.units["metaphor"][tuple(YES if marks else NO for marks in answers)] += 1
        words = [word.span() for word in WORD.finditer(text)]
        for side in SIDES:
            spans = [{span for mark in marks if (span := mark.span(side))} for marks in answers]
            self._add_words(f"{side}_words", words, spans)
            self._add_spans(f"{side}_spans", spans)
            self.units[f"{side}_concepts"].update(_concept_units(answers, side))

    def _add_words(self, name: str, words: Sequence[Span], spans: Sequence[set[Span]]) -> None:
        inside = [
            {word for start, end in own for word in words if word[0] < end and start < word[1]}
            for own in spans
        ]
        marked = set().union(*inside)
        self.units[name].update(tuple(YES if w in own else NO for own in inside) for w in marked)
        self.units[name][(NO,) * len(spans)] += len(words) - len(marked)

    def _add_spans(self, name: str, spans: Sequence[set[Span]]) -> None:
        self.spans[name] += sum(map(len, spans))
        for a, b in combinations(spans, 2):
            self.compared[name] += len(a) + len(b)
            self.matched[name] += 2 * len(a & b)

    def result(self, name: str) -> tuple[float | None, int]:
        if self.compared[name]:
            return self.matched[name] / self.compared[name], self.spans[name]
        return set_alpha(self.units[name]), self.units[name].total()


def _concept_units(answers: Sequence[list[Mark]], side: str) -> Iterator[tuple[Labels, ...]]:
    """Spans that overlap form a unit, with the concepts that each annotator gave there."""
    placed = sorted(
        (span, who, mark.concepts(side))
        for who, marks in enumerate(answers)
        for mark in marks
        if (span := mark.span(side))
    )
    units: list[dict[int, Labels]] = []
    reach = 0
    for (start, end), who, concepts in placed:
        if start >= reach:
            units.append({})
        reach = max(reach, end)
        units[-1][who] = units[-1].get(who, frozenset()).union(concepts)
    return (tuple(unit.values()) for unit in units if len(unit) > 1)
