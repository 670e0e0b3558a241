"""Roles in a source's schema: who is the threat, and who the threatened.

A role axiom assumes R#NAME(filler, event). A written one does so beside its concept, as in the
paper. A learned one explains a relation, such as as-doer(event, filler), with a word or a concept.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from kb_mapping.extraction import Candidate
from kb_mapping.forms import Form, tag_of
from kb_mapping.grounding import Graph, Step
from kb_mapping.knowledge import NOUN, UNTAGGED, KnowledgeBase
from kb_mapping.logic import PREFIXES, ROLE_PREFIX, Axiom, Literal, Origin, Side
from kb_mapping.relations import NEAR, filler_term, head_of, relation_to
from kb_mapping.syntax import LEARNED_NAME

# Imagined examples against an axiom, by what it asks for: (a word, a relation). So the general ones
# need more evidence to win. Chosen by cross-validation.
DOUBT = {(True, True): 0.3, (True, False): 1.0, (False, True): 1.0, (False, False): 3.0}

Pattern = tuple[Literal, Literal]  # a word or a concept, and a relation


class Filling(NamedTuple):
    """An annotated filler of one metaphor."""

    word: Literal  # the source's head
    relation: str | None
    is_target: bool
    roles: Sequence[str]


class Casting(NamedTuple):
    role: str
    words: frozenset[int]
    is_target: bool
    step: Step


def fillings_of(form: Form, roles: Iterable[tuple[str, tuple[int, int]]]) -> list[Filling]:
    """`form` is the whole sentence's, and `roles` has each role's name and its filler's span."""
    source = head_of(form, form.spans[Side.SOURCE].words) if Side.SOURCE in form.spans else None
    by_words = defaultdict(list)
    for role, (start, end) in roles:
        inside = (n for n, token in form.tokens.items() if token.start < end and start < token.end)
        by_words[frozenset(inside)].append(role)
    fillings = []
    for words, names in by_words.items():
        if source and (filler := head_of(form, words)):
            is_target = Side.TARGET in form.spans and words == form.spans[Side.TARGET].words
            relation = relation_to(form, source, filler, is_target=is_target)
            fillings.append(Filling(source, relation, is_target, list(dict.fromkeys(names))))
    return fillings


def patterns_of(filling: Filling, concepts: Sequence[str]) -> list[Pattern]:
    terms = ("e", *(f"z{place}" for place in range(1, len(filling.word.terms))))
    cues = [Literal(filling.word.predicate, terms)]
    cues += [Literal(PREFIXES[Side.SOURCE] + concept, ("e",)) for concept in concepts]
    relations = filter(None, (filling.relation, NEAR if filling.is_target else None))
    return [(cue, Literal(relation, ("e", "x"))) for relation in relations for cue in cues]


def fragment_of_pattern(pattern: Sequence[Literal]) -> str:
    return " ".join(literal.predicate for literal in pattern)


def learn_role_axioms(examples: Iterable[tuple[Filling, Sequence[str]]]) -> Iterator[Axiom]:
    """Each filling comes with its metaphor's source concepts."""
    seen = Counter[Pattern]()
    roles: dict[Pattern, Counter[str]] = defaultdict(Counter)
    for filling, concepts in examples:
        for pattern in patterns_of(filling, concepts):
            seen[pattern] += 1
            roles[pattern].update(filling.roles)
    overall = sum(roles.values(), Counter[str]())
    for (cue, relation), count in sorted(seen.items()):
        counts = roles[cue, relation]
        agreeing, _, role = max((counts[name], overall[name], name) for name in counts)
        confidence = round(
            agreeing / (count + DOUBT[not cue.concept, relation.predicate != NEAR]), 4
        )
        yield Axiom(
            (Literal(ROLE_PREFIX + role, ("x", "e"), round(1 - confidence, 4)),),
            (cue, relation),
            name=LEARNED_NAME,
            origin=Origin.LEARNED,
            confidence=confidence,
            basis=f"{agreeing:,} of {count:,} example{'s' * (count > 1)}",
        )


def cast(knowledge: KnowledgeBase, form: Form, pair: Candidate) -> list[Casting]:
    """The best role for each filler, the target first. `knowledge` has the axioms with roles.

    These axioms all explain the same word, so they are matched and ranked, not made to compete.
    """
    source_words, target_words = pair.source.node.words, pair.target.node.words
    source, target = head_of(form, source_words), head_of(form, target_words)
    if not (source and target and knowledge.axioms):
        return []
    event, concept = source.terms[0], PREFIXES[Side.SOURCE] + pair.source.concept
    fillers = _fillers(form, source_words) | {filler_term(target): target}
    cues = [Literal(concept, (event,)), Literal(NEAR, (event, filler_term(target)))]
    for term, filler in fillers.items():
        if relation := relation_to(form, source, filler, is_target=filler is target):
            cues.append(Literal(relation, (event, term)))
    cues = [cue._replace(word=source.word) for cue in cues]
    graph = Graph(knowledge, form.observation(knowledge) + cues, 1, math.inf)
    castings: dict[str, Casting] = {}
    for step in sorted(graph.steps, key=_rank):
        sources = {name for side, name in step.axiom.concepts if side == Side.SOURCE}
        is_about_source = step.assumed[0].words & source_words and sources <= {pair.source.concept}
        for literal in (node.literal for node in step.assumed):
            player = fillers.get(literal.terms[0]) if literal.schema_role else None
            if player and player.word is not None and is_about_source and not step.equalities:
                words = target_words if player is target else frozenset([player.word])
                casting = Casting(literal.schema_role, words, player is target, step)
                castings.setdefault(literal.terms[0], casting)
    return sorted(castings.values(), key=lambda each: (not each.is_target, min(each.words)))


def _fillers(form: Form, source_words: Collection[int]) -> dict[str, Literal]:
    """The nouns and pronouns, by their entities."""
    pronouns = ("person", "male", "female", "neuter", "thing")
    return {
        filler_term(literal): literal
        for literal in form.literals
        if literal.word not in source_words
        if tag_of(literal) in (NOUN, UNTAGGED) or literal.predicate in pronouns
    }


def _rank(step: Step) -> tuple[bool, float]:
    """What a person wrote comes first."""
    return step.axiom.origin != Origin.MANUAL, sum(each.weight for each in step.axiom.explanation)
