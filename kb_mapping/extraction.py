"""The source and the target of an interpretation: the pair that the shortest path joins."""

from math import prod
from typing import NamedTuple

from kb_mapping.abduction import Interpretation
from kb_mapping.forms import Form
from kb_mapping.grounding import Node
from kb_mapping.logic import Axiom, Origin, Side
from kb_mapping.paths import Links

LONGEST_LINK = 9


class Finding(NamedTuple):
    side: Side
    concept: str
    axiom: Axiom
    node: Node


class Candidate(NamedTuple):
    source: Finding
    target: Finding
    link: int  # the steps between them in the logical form

    @property
    def score(self) -> float:
        return round(0.95 - 0.1 * self.link, 2)

    @property
    def confidence(self) -> float:
        return round(self.source.axiom.confidence * self.target.axiom.confidence, 4)

    @property
    def measured_confidence(self) -> float:
        """For the threshold, which was measured on learned axioms and says nothing of others."""
        axioms = (self.source.axiom, self.target.axiom)
        return round(prod(each.confidence for each in axioms if each.origin != Origin.MANUAL), 4)


def findings_in(interpretation: Interpretation, form: Form, side: Side) -> list[Finding]:
    """Where the side's span is marked, only the concepts that its words lead to."""
    return [
        Finding(side, node.literal.concept[1], node.step.axiom, node)
        for node in interpretation.nodes
        if node.step and node.literal.concept and node.literal.concept[0] == side
        if side not in form.spans or node.words & form.spans[side].words
    ]


def candidates_in(interpretation: Interpretation, form: Form) -> list[Candidate]:
    """The best first."""
    links = Links(literal.terms for literal in form.literals)

    def anchors(finding: Finding) -> list[str]:
        """The concept's own variable; or its words', if the axiom left it unbound."""
        bound = [term for term in finding.node.literal.terms[:1] if term in links]
        return bound or [f"e{word}" for word in finding.node.words]

    def link(source: Finding, target: Finding) -> int:
        paths = (links.path(start, end) for start in anchors(source) for end in anchors(target))
        return min([LONGEST_LINK, *(len(path) - 1 for path in paths if path)])

    candidates = [
        Candidate(source, target, link(source, target))
        for source in findings_in(interpretation, form, Side.SOURCE)
        for target in findings_in(interpretation, form, Side.TARGET)
        if form.spans or source.node.words.isdisjoint(target.node.words)
    ]
    return sorted(candidates, key=lambda candidate: (candidate.link, -candidate.confidence))
