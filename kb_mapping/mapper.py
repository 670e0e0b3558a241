"""From a logical form to a source and a target concept, with the proof."""

from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice

from kb_mapping.abduction import Interpretation, abduce
from kb_mapping.extraction import Candidate, candidates_in, findings_in
from kb_mapping.forms import Form
from kb_mapping.knowledge import KnowledgeBase
from kb_mapping.learning import fragment_of
from kb_mapping.logic import Axiom, Origin, Role
from kb_mapping.proposing import Proposer

BATCH = 500


@dataclass
class Mapping:
    form: Form
    interpretation: Interpretation
    candidates: list[Candidate]  # the best first
    threshold: float

    @property
    def best(self) -> Candidate | None:
        """Also when it is too unsure to be the answer."""
        return self.candidates[0] if self.candidates else None

    @property
    def answer(self) -> Candidate | None:
        return self.best if self.best and self.best.confidence >= self.threshold else None


class Mapper:
    def __init__(
        self,
        axioms_for: Callable[[str], Iterable[Axiom]],
        proposer: Proposer | None = None,
        threshold: float = 0.0,
        vetoed: Container[tuple[str, str]] = (),
    ) -> None:
        """`axioms_for` gives a language's axioms. A `vetoed` (lang, fragment) gets no proposal."""
        self._knowledge_for = cache(lambda lang: KnowledgeBase(axioms_for(lang)))
        self.proposer, self.threshold, self.vetoed = proposer, threshold, vetoed

    def map(self, forms: Iterable[Form]) -> Iterator[Mapping]:
        filtered = map(Form.filtered, forms)
        while batch := list(islice(filtered, BATCH)):
            knowledge = [self._knowledge_for(form.lang) for form in batch]
            found = [abduce(kb, f.observation(kb)) for kb, f in zip(knowledge, batch, strict=True)]
            for form, plain, proposed in zip(
                batch, found, self._proposals(batch, found), strict=True
            ):
                interpretation = _with_proposals(form, plain, proposed) if proposed else plain
                yield Mapping(
                    form, interpretation, candidates_in(interpretation, form), self.threshold
                )

    def _proposals(
        self, forms: Sequence[Form], found: Sequence[Interpretation]
    ) -> list[dict[Role, Axiom]]:
        proposals: list[dict[Role, Axiom]] = [{} for _ in forms]
        if self.proposer is None:
            return proposals
        for role in Role:
            places = [
                place
                for place, form in enumerate(forms)
                if _is_uncovered(form, found[place], role)
                and (form.lang, fragment_of(form, role)) not in self.vetoed
            ]
            axioms = self.proposer.propose([forms[place] for place in places], role)
            for place, axiom in zip(places, axioms, strict=True):
                if axiom:
                    proposals[place][role] = axiom
        return proposals


def _is_uncovered(form: Form, interpretation: Interpretation, role: Role) -> bool:
    """A learned axiom must explain the whole span. What a person wrote stands for a part too."""
    words = form.spans[role].words if role in form.spans else frozenset()
    return bool(words) and not any(
        finding.axiom.origin == Origin.MANUAL or words <= finding.node.words
        for finding in findings_in(interpretation, form, role)
    )


def _with_proposals(
    form: Form, plain: Interpretation, proposed: dict[Role, Axiom]
) -> Interpretation:
    """Each proposal takes its span, and the other words keep the axioms that explained them."""
    taken = {word for role in proposed for word in form.spans[role].words}
    kept = [
        step.axiom for step in plain.steps if all(taken.isdisjoint(n.words) for n in step.matched)
    ]
    observed = [n.literal for n in plain.nodes if not n.step and n.literal.word not in taken]
    observed += [literal for literal in form.literals if literal.word in taken]
    observed.sort(key=lambda literal: (literal.word is None, literal.word))
    return abduce(KnowledgeBase(dict.fromkeys([*kept, *proposed.values()])), observed)
