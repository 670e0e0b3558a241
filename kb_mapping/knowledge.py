"""A set of axioms, indexed by what they explain."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

from kb_mapping.logic import Axiom, Signature
from kb_mapping.spelling import fold

NOUN, VERB, ADJECTIVE, ADVERB, PREPOSITION = "nn", "vb", "adj", "rb", "in"
UNTAGGED = "word"  # where there was no parser
TAGS = (NOUN, VERB, ADJECTIVE, ADVERB, PREPOSITION, UNTAGGED)


def split_predicate(predicate: str) -> tuple[str, str]:
    """The lemma and the tag. A predicate that is no word has no tag."""
    lemma, _, tag = predicate.rpartition("-")
    return (lemma, tag) if lemma and tag in TAGS else (predicate, "")


def lemmas_of(predicate: str) -> list[str]:
    """The spellings by which a word finds this predicate."""
    lemma, tag = split_predicate(fold(predicate))
    if "#" not in lemma or not tag:
        return [lemma] * bool(tag)
    # Metaphor-ADP writes a Persian verb as prefix#past#present, and the infinitive ends in noon.
    *prefixes, past, present = lemma.split("#")
    stems = [past, past + "ن", present] if past else [present]
    return ["".join(prefixes) + stem for stem in stems]


class KnowledgeBase:
    def __init__(self, axioms: Iterable[Axiom]) -> None:
        self.axioms = list(axioms)
        self._explaining: dict[Signature, list[tuple[int, list[Signature]]]] = defaultdict(list)
        for number, axiom in enumerate(self.axioms):
            signatures = [literal.signature for literal in axiom.observed]
            self._explaining[signatures[0]].append((number, signatures))

    def matching(self, present: Iterable[Signature]) -> Iterator[tuple[Axiom, list[Signature]]]:
        """The axioms whose whole right side is among these predicates, in their own order."""
        available = set(present)
        found = [
            entry
            for signature in available
            for entry in self._explaining.get(signature, ())
            if available.issuperset(entry[1])
        ]
        return ((self.axioms[number], signatures) for number, signatures in sorted(found))

    def predicates_for(self, spellings: Iterable[str], tag: str) -> list[Signature]:
        """Those of the first spelling that is known: with this tag, or else with others."""
        for spelling in spellings:
            tags = {each: split_predicate(each[0])[1] for each in self.lexicon.get(spelling, ())}
            same = [each for each in tags if tags[each] == tag]
            others = [e for e in tags if tag == UNTAGGED or PREPOSITION not in (tag, tags[e])]
            if same or others:
                return same or others
        return []

    @cached_property
    def lexicon(self) -> dict[str, list[Signature]]:
        """For each lemma, the predicates under which the axioms know it."""
        lexicon = defaultdict(list)
        for signature in sorted(
            {each.signature for axiom in self.axioms for each in axiom.observed}
        ):
            for lemma in dict.fromkeys(lemmas_of(signature[0])):
                lexicon[lemma].append(signature)
        return dict(lexicon)
