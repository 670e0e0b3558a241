"""From a logical form to a source and a target concept, with the proof."""

import math
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import filterfalse, islice
from typing import NamedTuple

from kb_mapping.abduction import DEPTH, Interpretation, abduce
from kb_mapping.extraction import Candidate, candidates_in, findings_in
from kb_mapping.forms import Form
from kb_mapping.grounding import Graph
from kb_mapping.knowledge import KnowledgeBase
from kb_mapping.learning import fragment_of
from kb_mapping.logic import Axiom, Origin, Side
from kb_mapping.proposing import Proposer
from kb_mapping.schemas import Casting, cast

BATCH = 500


@dataclass
class Mapping:
    form: Form
    interpretation: Interpretation
    candidates: list[Candidate]  # the best first
    castings: list[Casting]  # the roles in the best one
    threshold: float

    @property
    def best(self) -> Candidate | None:
        """Also when it is too unsure to be the answer."""
        return self.candidates[0] if self.candidates else None

    @property
    def answer(self) -> Candidate | None:
        return self.best if self.best and self.best.measured_confidence >= self.threshold else None


class _Knowledge(NamedTuple):
    of_concepts: KnowledgeBase
    of_roles: KnowledgeBase


def _knowledge_of(axioms: Sequence[Axiom]) -> _Knowledge:
    def is_only_about_roles(axiom: Axiom) -> bool:
        return 0 < len(axiom.schema_roles) == len(axiom.explanation)

    return _Knowledge(
        KnowledgeBase(filterfalse(is_only_about_roles, axioms)),
        KnowledgeBase(axiom for axiom in axioms if axiom.schema_roles),
    )


class Mapper:
    def __init__(
        self,
        axioms_for: Callable[[str], Iterable[Axiom]],
        proposer: Proposer | None = None,
        threshold: float = 0.0,
        vetoed: Container[tuple[str, str]] = (),
    ) -> None:
        """`axioms_for` gives a language's axioms. A `vetoed` (lang, fragment) gets no proposal."""
        self._knowledge_for = cache(lambda lang: _knowledge_of(list(axioms_for(lang))))
        self.proposer, self.threshold, self.vetoed = proposer, threshold, vetoed

    def map(self, forms: Iterable[Form]) -> Iterator[Mapping]:
        remaining = iter(forms)
        while batch := list(islice(remaining, BATCH)):
            filtered = [form.filtered() for form in batch]
            found = [self._interpret(form) for form in filtered]
            yield from map(self._mapping, batch, filtered, found, self._proposals(filtered, found))

    def _interpret(self, form: Form) -> Interpretation:
        knowledge = self._knowledge_for(form.lang).of_concepts
        return abduce(knowledge, form.observation(knowledge))

    def _mapping(
        self, whole: Form, filtered: Form, found: Interpretation, proposed: dict[Side, Axiom]
    ) -> Mapping:
        knowledge = self._knowledge_for(whole.lang)
        if proposed:
            found = _with_proposals(knowledge.of_concepts, filtered, found, proposed)
        candidates = candidates_in(found, filtered)
        castings = cast(knowledge.of_roles, whole, candidates[0]) if candidates else []
        return Mapping(whole, found, candidates, castings, self.threshold)

    def _proposals(
        self, forms: Sequence[Form], found: Sequence[Interpretation]
    ) -> list[dict[Side, Axiom]]:
        proposals: list[dict[Side, Axiom]] = [{} for _ in forms]
        if self.proposer is None:
            return proposals
        for side in Side:
            places = [
                place
                for place, form in enumerate(forms)
                if _is_uncovered(form, found[place], side)
                and (form.lang, fragment_of(form, side)) not in self.vetoed
            ]
            axioms = self.proposer.propose([forms[place] for place in places], side)
            for place, axiom in zip(places, axioms, strict=True):
                if axiom:
                    proposals[place][side] = axiom
        return proposals


def _is_uncovered(form: Form, interpretation: Interpretation, side: Side) -> bool:
    """A learned axiom must explain just the span. What a person wrote stands for any part of it."""
    words = form.spans[side].words if side in form.spans else frozenset()
    return bool(words) and not any(
        finding.axiom.origin == Origin.MANUAL or words == finding.node.words
        for finding in findings_in(interpretation, form, side)
    )


def _with_proposals(
    knowledge: KnowledgeBase, form: Form, plain: Interpretation, proposed: dict[Side, Axiom]
) -> Interpretation:
    """Each proposal has its span to itself, and the other words keep their axioms."""
    taken = {word for side in proposed for word in form.spans[side].words}
    others = [n.literal for n in plain.nodes if not n.step and n.literal.word not in taken]
    theirs = [step.axiom for step in Graph(knowledge, others, DEPTH, math.inf).steps]
    observed = others + [literal for literal in form.literals if literal.word in taken]
    observed.sort(key=lambda literal: (literal.word is None, literal.word))
    return abduce(KnowledgeBase(dict.fromkeys([*theirs, *proposed.values()])), observed)
