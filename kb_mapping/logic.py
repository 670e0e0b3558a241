"""Literals and axioms."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from kb_mapping.spelling import fold_letters

EQUAL, UNEQUAL = "=", "!="
# The paper measured 79% precision for axioms that were written by hand.
UNMEASURED_CONFIDENCE = 0.8

Signature = tuple[str, int]


class Side(StrEnum):
    SOURCE = "source"
    TARGET = "target"


PREFIXES = {Side.SOURCE: "S#", Side.TARGET: "TS#"}
ROLE_PREFIX = "R#"


class Origin(StrEnum):
    MANUAL = "manual"
    LEARNED = "learned"
    PROPOSED = "proposed"  # for one span, from similar ones


class Literal(NamedTuple):
    predicate: str
    terms: tuple[str, ...]
    weight: float = 1.0  # of an observation, its cost
    word: int | None = None  # the token that it stands for

    @property
    def signature(self) -> Signature:
        return fold_letters(self.predicate), len(self.terms)

    @property
    def concept(self) -> tuple[Side, str] | None:
        for side, prefix in PREFIXES.items():
            if self.predicate.startswith(prefix) and self.predicate != prefix:
                return side, self.predicate.removeprefix(prefix).upper()
        return None

    @property
    def schema_role(self) -> str:
        is_role = self.predicate.startswith(ROLE_PREFIX) and self.terms
        return self.predicate.removeprefix(ROLE_PREFIX).upper() if is_role else ""

    def __str__(self) -> str:
        return f"{self.predicate}({','.join(self.terms)})"


@dataclass(frozen=True, slots=True, eq=False)
class Axiom:
    """`explanation` implies `observed`. With no explanation, `observed` must not hold."""

    explanation: tuple[Literal, ...]
    observed: tuple[Literal, ...]
    name: str = ""
    group: str = ""  # an interpretation applies one axiom of a group, once, at most

    origin: Origin = Origin.MANUAL
    confidence: float = UNMEASURED_CONFIDENCE
    basis: str = ""  # its evidence, in words
    id: int | None = None  # for the caller, to find it again in a proof

    @property
    def concepts(self) -> list[tuple[Side, str]]:
        return [literal.concept for literal in self.explanation if literal.concept]

    @property
    def schema_roles(self) -> list[str]:
        return [literal.schema_role for literal in self.explanation if literal.schema_role]


class Observation(NamedTuple):
    name: str
    literals: tuple[Literal, ...]


def is_constant(term: str) -> bool:
    return "A" <= term[0] <= "Z"
