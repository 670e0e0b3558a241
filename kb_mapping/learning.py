"""Axioms from annotated metaphors, for the words that nearly always mean one concept."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import repeat
from typing import NamedTuple

from kb_mapping.defaults import PURITY
from kb_mapping.forms import Form, tag_of
from kb_mapping.knowledge import PREPOSITION
from kb_mapping.logic import PREFIXES, Axiom, Literal, Origin, Role
from kb_mapping.relations import head_of
from kb_mapping.schemas import Filling, fragment_of_pattern, learn_role_axioms
from kb_mapping.syntax import LEARNED_NAME

FEW, EASING = 5, 0.15  # under five examples, over 65% is enough
PAPER_WEIGHT = 0.2
PRIOR = 0.6  # one imagined example, right this often, tempers a small count
MAX_FRAGMENT = 8  # literals; a longer span is a clause, and does not recur

Propose = Callable[[Sequence[Form], Role], Sequence[Axiom | None]]


class Example(NamedTuple):
    sentence: str  # its `sentence_key`
    form: Form  # filtered to the spans
    concepts: dict[Role, Sequence[str]]
    fillings: Sequence[Filling] = ()

    def labelled_roles(self) -> list[Role]:
        return [
            role for role in self.form.spans if self.concepts[role] and self.form.spans[role].words
        ]


class LearnedAxiom(NamedTuple):
    axiom: Axiom
    lang: str
    fragment: str


@dataclass
class _Tally:
    first: Form
    count: int = 0
    concepts: Counter[str] = field(default_factory=Counter)


def fragment_of(form: Form, role: Role) -> str:
    """Links are no part of it: abduction equates variables as an axiom needs them."""
    return " ".join(sorted(literal.predicate for literal in form.literals_in(role)))


def learn_axioms(
    examples: Sequence[Example], purity: float = PURITY, propose: Propose | None = None
) -> list[LearnedAxiom]:
    """The paper's learner; or with `propose`, weighted axioms that similar spans bear out."""
    learned = []
    for role, tallies in _tallies_by_role(examples).items():
        overall = sum((tally.concepts for tally in tallies), Counter[str]())
        proposals = propose([tally.first for tally in tallies], role) if propose else repeat(None)
        for tally, proposal in zip(tallies, proposals, strict=False):
            counts, form = tally.concepts, tally.first
            _, _, concept = max((counts[name], overall[name], name) for name in counts)
            concept = proposal.concepts[0][1] if proposal else concept
            if _is_pure(agreeing := counts[concept], tally.count, purity):
                confidence = round((agreeing + PRIOR) / (tally.count + 1), 4)
                size = len(form.literals_in(role))
                weight = weight_for(confidence, size) if propose else PAPER_WEIGHT
                axiom = Axiom(
                    *sides_of(form, role, concept, weight),
                    name=LEARNED_NAME,
                    origin=Origin.LEARNED,
                    confidence=confidence,
                    basis=f"{agreeing:,} of {tally.count:,} example{'s' * (tally.count > 1)}",
                )
                learned.append(LearnedAxiom(axiom, form.lang, fragment_of(form, role)))
    learned.sort(key=lambda each: (each.lang, each.axiom.concepts, each.fragment))
    return learned + _role_axioms(examples)


def _role_axioms(examples: Iterable[Example]) -> list[LearnedAxiom]:
    by_lang: dict[str, list[tuple[Filling, Sequence[str]]]] = defaultdict(list)
    for example in examples:
        by_lang[example.form.lang] += [(f, example.concepts[Role.SOURCE]) for f in example.fillings]
    return [
        LearnedAxiom(axiom, lang, fragment_of_pattern(axiom.observed))
        for lang, fillings in sorted(by_lang.items())
        for axiom in learn_role_axioms(fillings)
    ]


def axioms_in(learned: Iterable[LearnedAxiom], lang: str) -> list[Axiom]:
    return [each.axiom for each in learned if each.lang == lang]


def _tallies_by_role(examples: Iterable[Example]) -> dict[Role, list[_Tally]]:
    """Each fragment under the role that it has more often; a tie goes to the target."""
    tallies: dict[tuple[str, str], dict[Role, _Tally]] = defaultdict(dict)
    for example in examples:
        for role in example.labelled_roles():
            form = example.form
            tally = tallies[form.lang, fragment_of(form, role)].setdefault(role, _Tally(form))
            tally.count += 1
            tally.concepts.update(example.concepts[role])
    exclusive = defaultdict(list)
    for by_role in tallies.values():
        role = max(by_role, key=lambda role: (by_role[role].count, role == Role.TARGET))
        literals = by_role[role].first.literals_in(role)
        if any(map(_is_content, literals)) and len(literals) <= MAX_FRAGMENT:
            exclusive[role].append(by_role[role])
    return exclusive


def _is_content(literal: Literal) -> bool:
    return tag_of(literal) not in ("", PREPOSITION)


def _is_pure(agreeing: int, count: int, purity: float) -> bool:
    share = agreeing / count
    return share >= purity or (count < FEW and share > purity - EASING)


def weight_for(confidence: float, literals: int) -> float:
    """An explanation costs 0.25 to 0.5, so a phrase beats its words, and then evidence decides."""
    return round((0.5 - 0.25 * confidence) / literals, 4)


def sides_of(
    form: Form, role: Role, concept: str, weight: float
) -> tuple[tuple[Literal, ...], tuple[Literal, ...]]:
    """The concept, bound to the span's head word, and the span's literals."""
    literals, words = form.literals_in(role), form.spans[role].words
    names: dict[str, str] = {}
    observed = tuple(
        Literal(each.predicate, tuple(names.setdefault(t, f"z{len(names)}") for t in each.terms))
        for each in literals
    )
    head = observed[literals.index(head_of(form, words) or literals[0])]
    return (Literal(PREFIXES[role] + concept, head.terms[:1], weight),), observed
