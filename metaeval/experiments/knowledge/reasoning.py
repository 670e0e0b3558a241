"""Abduction on files of axioms and observations, with nothing stored."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from kb_mapping.abduction import abduce
from kb_mapping.errors import MappingError
from kb_mapping.knowledge import KnowledgeBase
from metaeval.errors import InputError
from metaeval.experiments.knowledge.documents import read_document


def abduce_files(
    axioms: Path,
    observations: Path,
    encoding: str,
    depth: int,
    time_limit: float,
    say: Callable[[str], None],
) -> Iterator[dict[str, Any]]:
    """As in Henry, axioms that stand among the observations count too."""
    known, observed = read_document(axioms, encoding), read_document(observations, encoding)
    for path, document in ((axioms, known), (observations, observed)):
        for line, cause in document.problems:
            say(f"{path.name}, line {line}, is left out: {cause}")
    if known.problems and not known.axioms:
        raise InputError(f"{axioms.name} holds no axiom.")
    if not observed.observations:
        example = "(O (name first) (^ (pit-nn e1 x1)))"
        raise InputError(f"{observations.name} holds no observation, such as {example}.")
    also = [] if axioms.samefile(observations) else observed.axioms
    knowledge = KnowledgeBase(known.axioms + also)
    for name, literals in observed.observations:
        try:
            found = abduce(knowledge, literals, depth, time_limit)
        except MappingError as error:
            raise InputError(f"{observations.name}, observation {name}: {error}") from error
        yield {
            "name": name,
            "cost": found.cost,
            "hypothesis": found.hypothesis,
            "optimal": found.is_optimal,
        }
