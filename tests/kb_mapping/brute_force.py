"""Henry's costs by trying everything. It shares no code with the reasoner."""

from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations, count, permutations, product


@dataclass
class Fact:
    predicate: str
    terms: tuple
    cost: Fraction
    made_by: int | None = None
    depth: int = 0
    below: frozenset = frozenset()


def match(patterns, facts):
    if any(
        (p.predicate, len(p.terms)) != (f.predicate, len(f.terms))
        for p, f in zip(patterns, facts, strict=True)
    ):
        return None
    binding, equal = {}, []
    for pattern, fact in zip(patterns, facts, strict=True):
        for wanted, found in zip(pattern.terms, fact.terms, strict=True):
            equal.append(
                (wanted if wanted[0].isupper() else binding.setdefault(wanted, found), found)
            )
    return binding, equal


def back_chain(axioms, observed, depth):
    facts = [Fact(each.predicate, each.terms, Fraction(str(each.weight))) for each in observed]
    uses, fresh = [], count()
    for level in range(depth):
        known = range(len(facts))
        for axiom in (axiom for axiom in axioms if axiom.explanation):
            for places in permutations(known, len(axiom.observed)):
                below = frozenset(places).union(*(facts[place].below for place in places))
                used = [uses[facts[p].made_by][0] for p in below if facts[p].made_by is not None]
                found = match(axiom.observed, [facts[place] for place in places])
                if found and axiom not in used and max(facts[p].depth for p in places) == level:
                    binding, equal = found
                    for each in axiom.explanation:
                        terms = tuple(
                            t if t[0].isupper() else binding.setdefault(t, f"new{next(fresh)}")
                            for t in each.terms
                        )
                        cost = Fraction(str(each.weight)) * sum(facts[p].cost for p in places)
                        facts.append(Fact(each.predicate, terms, cost, len(uses), level + 1, below))
                    uses.append((axiom, places, equal))
                    if len(uses) > 7:
                        return None
    return facts, uses


def is_consistent(facts, equal, axioms):
    classes = {}
    for a, b in equal:
        merged = classes.get(a, {a}) | classes.get(b, {b})
        classes |= dict.fromkeys(merged, merged)

    def same(a, b):
        return b in classes.get(a, {a})

    if any(sum(term[0].isupper() for term in each) > 1 for each in classes.values()):
        return False
    if any(same(*pair) for f in facts if f.predicate == "!=" for pair in combinations(f.terms, 2)):
        return False
    clashes = (
        match(axiom.observed, pair)
        for axiom in axioms
        if not axiom.explanation
        for pair in permutations(facts, 2)
    )
    return not any(clash and all(same(*pair) for pair in clash[1]) for clash in clashes)


def ways_to_pay(place, facts, active):
    fact = facts[place]
    yield fact.cost, []
    for other_place in active:
        other = facts[other_place]
        is_kin = other.depth and fact.depth and (place in other.below or other_place in fact.below)
        is_alike = (other.predicate, len(other.terms)) == (fact.predicate, len(fact.terms))
        is_cheaper = (other.cost, other_place) < (fact.cost, place)
        if is_alike and is_cheaper and not is_kin and fact.predicate != "!=":
            yield 0, list(zip(fact.terms, other.terms, strict=True))


def cheapest(facts, uses, axioms):
    """None if nothing is consistent."""
    best = None
    for chosen in (c for n in range(len(uses) + 1) for c in combinations(range(len(uses)), n)):
        active = [p for p, fact in enumerate(facts) if fact.made_by in (None, *chosen)]
        explained = {place for use in chosen for place in uses[use][1]}
        groups = [uses[use][0].group for use in chosen if uses[use][0].group]
        if explained <= set(active) and len(groups) == len(set(groups)):
            needed = [pair for use in chosen for pair in uses[use][2]]
            for ways in product(
                *(ways_to_pay(p, facts, active) for p in active if p not in explained)
            ):
                cost = sum(paid for paid, _ in ways) + Fraction(len(active), 1000)
                equal = needed + [pair for _, pairs in ways for pair in pairs]
                if best is None or cost < best:
                    best = (
                        cost if is_consistent([facts[p] for p in active], equal, axioms) else best
                    )
    return best
