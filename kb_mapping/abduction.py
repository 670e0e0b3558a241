"""Weighted abduction: the cheapest explanation of an observation, with Henry's costs.

Equality is transitive, which takes a cubic number of constraints, and few of them ever bind. So
the program starts with none. Each time its answer breaks an inequality or a disjointness, the chain
of equalities to blame is forbidden, and it is solved again.
"""

import time
from collections import defaultdict, deque
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import pairwise, starmap

from kb_mapping.errors import MappingError
from kb_mapping.grounding import Conflict, Graph, Node, Pair, Step, pairs_of
from kb_mapping.knowledge import KnowledgeBase
from kb_mapping.logic import Literal
from kb_mapping.paths import Links
from kb_mapping.program import Program

LITERAL_COST = 0.001
DEPTH = 3
TIME_LIMIT = 10.0  # seconds


@dataclass
class Interpretation:
    cost: float
    steps: list[Step]
    nodes: list[Node]  # observed and assumed
    equalities: list[Pair]
    is_optimal: bool = False  # not if the time ran out

    @property
    def hypothesis(self) -> str:
        equalities = [f"=({a},{b})" for a, b in self.equalities]
        return " ^ ".join([str(node.literal) for node in self.nodes] + equalities)


def abduce(
    knowledge: KnowledgeBase,
    observed: Sequence[Literal],
    depth: int = DEPTH,
    time_limit: float = TIME_LIMIT,
) -> Interpretation:
    started = time.monotonic()
    # Back-chaining gets half of the time, so that some is left to choose among what it found.
    graph = Graph(knowledge, observed, depth, started + time_limit / 2)
    return _Search(graph, started + time_limit).best()


class _Search:
    def __init__(self, graph: Graph, deadline: float) -> None:
        self.graph, self.deadline = graph, deadline
        self.is_whole = graph.is_complete
        self.unifications: dict[Node, list[tuple[Node, frozenset[Pair]]]] = defaultdict(list)
        for node in graph.nodes:
            if time.monotonic() > deadline:
                self.is_whole = False
                break
            self.unifications[node] = sorted(graph.unifications(node), key=lambda way: len(way[1]))

    def best(self) -> Interpretation:
        forbidden: list[Conflict] = []
        attempts = deque([(self._plain_gains(), set[Pair]())], maxlen=3)
        while True:
            steps, unequal, is_proven = self._solve(forbidden)
            found = self._interpret(steps, unequal)
            broken = self._broken(found)
            if is_proven and not broken:
                found.is_optimal = self.is_whole
                return found
            attempts.append((steps, unequal))
            if not is_proven or time.monotonic() > self.deadline:
                return min(starmap(self._mended, attempts), key=lambda mended: mended.cost)
            forbidden += broken

    def _plain_gains(self) -> set[Step]:
        """To fall back on: steps that save by themselves, the best first, one for each literal."""
        gains = {
            step: sum(n.cost for n in step.matched) - sum(n.cost for n in step.assumed)
            for step in self.graph.steps
        }
        steps, spent = set[Step](), set[Node | str]()
        for step in sorted(gains, key=gains.__getitem__, reverse=True):
            needs: set[Node | str] = {*step.matched, *filter(None, [step.axiom.group])}
            if gains[step] > 0 and spent.isdisjoint(needs):
                steps.add(step)
                spent |= needs
        return steps

    def _solve(self, forbidden: list[Conflict]) -> tuple[set[Step], set[Pair], bool]:
        """The steps to take, and the pairs of terms to keep apart."""
        program = Program()
        taken = {step: program.variable() for step in self.graph.steps}
        watched = sorted({pair for conflict in forbidden for pair in conflict.equalities})
        equal = {pair: program.variable() for pair in watched}

        def needs(nodes: Sequence[Node], equalities: frozenset[Pair]) -> list[int]:
            steps = {taken[node.step] for node in nodes if node.step}
            return sorted(steps.union(equal[pair] for pair in equalities if pair in equal))

        groups = defaultdict(list)
        for step, variable in taken.items():
            groups[step.axiom.group].append(variable)
            for needed in needs(step.matched, step.equalities):
                program.limit([variable], [needed], 0)
        for group, variables in groups.items():
            if group:
                program.limit(variables, [], 1)
        for conflict in forbidden:
            together = [*map(taken.__getitem__, conflict.steps)]
            together += map(equal.__getitem__, conflict.equalities)
            program.limit(sorted(together), [], len(together) - 1)

        for node in self.graph.nodes:
            active = [taken[node.step]] if node.step else []
            ways = [needs([other], equalities) for other, equalities in self.unifications[node]]
            for variable in active:
                program.costs[variable] += LITERAL_COST
            if all(ways):  # else it merges with an observation, whatever is chosen
                excuses = {taken[step] for step in node.explained_by}
                excuses.update(_all_of(program, way) for way in ways)
                program.limit(active, sorted(excuses), len(active) - 1, penalty=node.cost)

        chosen, is_proven = program.solve(self.deadline)
        steps = {step for step, variable in taken.items() if variable in chosen}
        return steps, {pair for pair in watched if equal[pair] not in chosen}, is_proven

    def _interpret(self, wanted: Collection[Step], unequal: set[Pair]) -> Interpretation:
        """The cheapest reading that takes what it can of these steps."""
        steps: dict[Step | None, None] = {None: None}  # observations need no step
        equalities = set(self.graph.given_equal)
        for step in self.graph.steps:
            is_possible = step in wanted and unequal.isdisjoint(step.equalities)
            if is_possible and all(node.step in steps for node in step.matched):
                steps[step] = None
                equalities |= step.equalities
        nodes = [node for node in self.graph.nodes if node.step in steps]
        cost = LITERAL_COST * len(nodes)
        for node in nodes:
            if not any(step in steps for step in node.explained_by):
                for other, needed in self.unifications[node]:
                    if other.step in steps and unequal.isdisjoint(needed):
                        equalities |= needed
                        break
                else:
                    cost += node.cost
        return Interpretation(round(cost, 9), list(filter(None, steps)), nodes, sorted(equalities))

    def _broken(self, found: Interpretation) -> list[Conflict]:
        """Each conflict that holds, in terms of the equalities that were chosen."""
        links, steps, broken = Links(found.equalities), set(found.steps), []
        for conflict in self.graph.conflicts:
            if conflict.steps <= steps:
                paths = [links.path(*pair) for pair in conflict.equalities]
                if all(paths):
                    chain = pairs_of(link for path in paths if path for link in pairwise(path))
                    broken.append(Conflict(conflict.steps, chain - self.graph.given_equal))
        if not all(map(any, broken)):
            raise MappingError("The observation breaks an inequality or a disjointness by itself.")
        return broken

    def _mended(self, steps: set[Step], unequal: set[Pair]) -> Interpretation:
        """Out of time: give up a part of each conflict, until none is left."""
        found = self._interpret(steps, unequal)
        while broken := self._broken(found):
            unequal.update(min(each.equalities) for each in broken if each.equalities)
            dropped = {step for each in broken if not each.equalities for step in each.steps}
            found = self._interpret(set(found.steps) - dropped, unequal)
        return found


def _all_of(program: Program, variables: list[int]) -> int:
    if len(variables) == 1:
        return variables[0]
    together = program.variable()
    for variable in variables:
        program.limit([together], [variable], 0)
    return together
