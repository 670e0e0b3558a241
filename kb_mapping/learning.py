"""Axioms from annotated metaphors, for the words that nearly always mean one concept."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import repeat
from typing import NamedTuple

from kb_mapping.defaults import PURITY
from kb_mapping.forms import Form, tag_of
from kb_mapping.knowledge import PREPOSITION
from kb_mapping.logic import PREFIXES, Axiom, Literal, Origin, Side
from kb_mapping.relations import head_of
from kb_mapping.schemas import Filling, fragment_of_pattern, learn_role_axioms
from kb_mapping.syntax import LEARNED_NAME

FEW, EASING = 5, 0.15  # under five examples, over 65% is enough
PAPER_WEIGHT = 0.2
PRIOR = 0.6  # one imagined example, right this often, tempers a small count
MAX_FRAGMENT = 8  # literals; a longer span is a clause, and does not recur

Propose = Callable[[Sequence[Form], Side], Sequence[Axiom | None]]


class Example(NamedTuple):
    sentence: str  # its `sentence_key`
    form: Form  # filtered to the spans
    concepts: dict[Side, Sequence[str]]
    fillings: Sequence[Filling] = ()

    def labelled_sides(self) -> list[Side]:
        return [
            side for side in self.form.spans if self.concepts[side] and self.form.spans[side].words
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


def fragment_of(form: Form, side: Side) -> str:
    """Links are no part of it: abduction equates variables as an axiom needs them."""
    return " ".join(sorted(literal.predicate for literal in form.literals_in(side)))


def learn_axioms(
    examples: Sequence[Example], purity: float = PURITY, propose: Propose | None = None
) -> list[LearnedAxiom]:
    """The paper's learner; or with `propose`, weighted axioms that similar spans bear out."""
    learned = []
    for side, tallies in _tallies_by_side(examples).items():
        overall = sum((tally.concepts for tally in tallies), Counter[str]())
        proposals = propose([tally.first for tally in tallies], side) if propose else repeat(None)
        for tally, proposal in zip(tallies, proposals, strict=False):
            counts, form = tally.concepts, tally.first
            _, _, concept = max((counts[name], overall[name], name) for name in counts)
            concept = proposal.concepts[0][1] if proposal else concept
            if _is_pure(agreeing := counts[concept], tally.count, purity):
                confidence = round((agreeing + PRIOR) / (tally.count + 1), 4)
                size = len(form.literals_in(side))
                weight = weight_for(confidence, size) if propose else PAPER_WEIGHT
                axiom = Axiom(
                    *sides_of(form, side, concept, weight),
                    name=LEARNED_NAME,
                    origin=Origin.LEARNED,
                    confidence=confidence,
                    basis=f"{agreeing:,} of {tally.count:,} example{'s' * (tally.count > 1)}",
                )
                learned.append(LearnedAxiom(axiom, form.lang, fragment_of(form, side)))
    learned.sort(key=lambda each: (each.lang, each.axiom.concepts, each.fragment))
    return learned + _role_axioms(examples)


def _role_axioms(examples: Iterable[Example]) -> list[LearnedAxiom]:
    by_lang: dict[str, list[tuple[Filling, Sequence[str]]]] = defaultdict(list)
    for example in examples:
        by_lang[example.form.lang] += [(f, example.concepts[Side.SOURCE]) for f in example.fillings]
    return [
        LearnedAxiom(axiom, lang, fragment_of_pattern(axiom.observed))
        for lang, fillings in sorted(by_lang.items())
        for axiom in learn_role_axioms(fillings)
    ]


def axioms_in(learned: Iterable[LearnedAxiom], lang: str) -> list[Axiom]:
    return [each.axiom for each in learned if each.lang == lang]


def _tallies_by_side(examples: Iterable[Example]) -> dict[Side, list[_Tally]]:
    """Each fragment under the side that it has more often; a tie goes to the target."""
    tallies: dict[tuple[str, str], dict[Side, _Tally]] = defaultdict(dict)
    for example in examples:
        for side in example.labelled_sides():
            form = example.form
            tally = tallies[form.lang, fragment_of(form, side)].setdefault(side, _Tally(form))
            tally.count += 1
            tally.concepts.update(example.concepts[side])
    exclusive = defaultdict(list)
    for by_side in tallies.values():
        side = max(by_side, key=lambda side: (by_side[side].count, side == Side.TARGET))
        literals = by_side[side].first.literals_in(side)
        if any(map(_is_content, literals)) and len(literals) <= MAX_FRAGMENT:
            exclusive[side].append(by_side[side])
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
    form: Form, side: Side, concept: str, weight: float
) -> tuple[tuple[Literal, ...], tuple[Literal, ...]]:
    """The concept, bound to the span's head word, and the span's literals."""
    literals, words = form.literals_in(side), form.spans[side].words
    names: dict[str, str] = {}
    observed = tuple(
        Literal(each.predicate, tuple(names.setdefault(t, f"z{len(names)}") for t in each.terms))
        for each in literals
    )
    head = observed[literals.index(head_of(form, words) or literals[0])]
    return (Literal(PREFIXES[side] + concept, head.terms[:1], weight),), observed
