import json
import random

import pytest

from kb_mapping import program, syntax
from kb_mapping.abduction import abduce
from kb_mapping.errors import MappingError
from kb_mapping.knowledge import KnowledgeBase
from tests.kb_mapping import brute_force

ARITIES = {"p": 1, "q": 1, "r": 2, "s": 2, "t": 1}


def solve(axioms, observation, **options):
    document = syntax.read(f"{axioms} (O (^ {observation}))")
    assert not document.problems
    return abduce(KnowledgeBase(document.axioms), document.observations[0].literals, **options)


def random_problem(rng):
    def literals(most, terms, weights=("",)):
        names = rng.choices(list(ARITIES), k=rng.randint(1, most))
        return " ".join(
            f"({name} {' '.join(rng.choices(terms, k=ARITIES[name]))} {rng.choice(weights)})"
            for name in names
        )

    weights = (":0.1", ":0.3", ":0.5", ":0.6", ":1.2", "")
    axioms = [
        f"(B {rng.choice(['', '', '(MX g)'])} (=> "
        f"(^ {literals(2, 'xxyyzA', weights)} {'(!= x y :0.1)' * (rng.random() < 0.1)}) "
        f"(^ {literals(2, 'xxxyyB')})))"
        for _ in range(rng.randint(1, 4))
    ]
    axioms += [f"(B (_|_ {literals(1, 'xy')} {literals(1, 'xy')}))"] * (rng.random() < 0.4)
    apart = [f"(!= {' '.join(rng.sample('abcd', rng.randint(2, 3)))})"] * (rng.random() < 0.6)
    observed = [literals(3, "aabbcdAB", ("", "", ":3")) for _ in range(2)]
    return " ".join(axioms), " ".join(observed + apart), rng.randint(1, 3)


@pytest.mark.parametrize("most_enumerated", [11, 0], ids=["enumerated", "HiGHS"])
def test_costs_equal_brute_force(most_enumerated, monkeypatch):
    monkeypatch.setattr(program, "MOST_ENUMERATED", most_enumerated)
    rng, compared = random.Random(most_enumerated), 0
    while compared < 400:
        axioms, observation, depth = problem = random_problem(rng)
        document = syntax.read(f"{axioms} (O (^ {observation}))")
        chained = brute_force.back_chain(document.axioms, document.observations[0].literals, depth)
        if chained is None or len(chained[0]) > 13:
            continue
        expected, compared = brute_force.cheapest(*chained, document.axioms), compared + 1
        if expected is None:
            with pytest.raises(MappingError, match="by itself"):
                solve(axioms, observation, depth=depth)
        else:
            found = solve(axioms, observation, depth=depth)
            assert (found.cost, found.is_optimal) == (pytest.approx(expected), True), problem


def test_costs_equal_henrys(real_data):
    cases = json.loads((real_data / "mapping/abduction-cases.json").read_text())
    assert len(cases) == 15
    for case in cases:
        found = solve(case["kb"], case["observation"], depth=case["depth"])
        assert found.cost == pytest.approx(case["henry_cost"]), case["name"]
        assert sorted(found.hypothesis.split(" ^ ")) == sorted(case["hypothesis"].split(" ^ "))


@pytest.mark.parametrize(
    ("axioms", "observation", "cost"),
    [
        ("", "(p a) (p b) (q b) (q c) (!= a c)", 4.005),  # equality is transitive
        ("", "(p a) (p b) (!= a c) (= b c)", 3.003),
        ("", "(p a) (p b) (!= a a b b)", 3.003),  # as real observations have it
        ("", "(p John) (p Mary)", 2.002),
        ("(B (=> (^ (s x :0.1) (= x y)) (r x y)))", "(r a b) (!= a b)", 2.002),
        ("(B (=> (s x :0.5) (کتابی-nn x)))", "(كتابي-nn a)", 0.502),
    ],
)
def test_costs_worked_by_hand(axioms, observation, cost):
    assert solve(axioms, observation).cost == cost


def test_a_time_limit_that_is_hit_is_reported_with_a_consistent_answer():
    crowd = [f"(p a{n}) (p b{n}) (q a{n} b{(n * 7) % 40})" for n in range(40)]
    apart = " ".join(f"a{n}" for n in range(40))
    axiom = "(B (=> (s x :0.5) (r x)))"
    found = solve(axiom, f"{' '.join(crowd)} (!= {apart}) (r C)", time_limit=0.2)
    assert "s(C)" in found.hypothesis
    facts = [node.literal for node in found.nodes]
    assert not found.is_optimal
    assert brute_force.is_consistent(facts, found.equalities, [])


def test_back_chaining_that_explodes_is_cut_short():
    axiom = "(B (=> (s x :0.1) (^ (p x) (p y) (p z) (p w) (p v))))"
    assert not solve(axiom, " ".join(f"(p A{n})" for n in range(30)), time_limit=0.2).is_optimal
