"""The logical form of a sentence, whole or filtered to a metaphor's spans."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import tee
from typing import NamedTuple, Protocol

from kb_mapping.dependencies import literals_of, word_predicate
from kb_mapping.knowledge import NOUN, PREPOSITION, UNTAGGED, KnowledgeBase, split_predicate
from kb_mapping.logic import UNEQUAL, Literal, Role
from kb_mapping.parsing import Parser, Text
from kb_mapping.spelling import fold
from kb_mapping.tokens import Token, spellings_of


class Marked(Text, Protocol):
    """A sentence. Its spans count code points, the end exclusive."""

    @property
    def source_span(self) -> tuple[int, int] | None: ...
    @property
    def target_span(self) -> tuple[int, int] | None: ...


class Span(NamedTuple):
    text: str
    words: frozenset[int]  # those that have a literal


@dataclass(slots=True)
class Form:
    lang: str
    tokens: dict[int, Token]  # those that have a literal
    literals: list[Literal]
    spans: dict[Role, Span]

    def whole(self) -> "Form":
        """As if no span were marked."""
        return replace(self, spans={})

    def filtered(self) -> "Form":
        """The spans' own literals, and those that join them. Whole, unless both are marked."""
        if len(self.spans) < len(Role):
            return self
        words = {word for span in self.spans.values() for word in span.words}
        terms = {term for each in self.literals if each.word in words for term in each.terms}

        def is_kept(literal: Literal) -> bool:
            if literal.word is None:
                return not terms.isdisjoint(literal.terms)
            joins = tag_of(literal) == PREPOSITION and terms.issuperset(literal.terms[1:])
            return joins or literal.word in words

        kept = list(filter(is_kept, self.literals))
        tokens = {each.word: self.tokens[each.word] for each in kept if each.word is not None}
        return Form(self.lang, tokens, kept, self.spans)

    def literals_in(self, role: Role) -> list[Literal]:
        return [literal for literal in self.literals if literal.word in self.spans[role].words]

    def observation(self, knowledge: KnowledgeBase) -> list[Literal]:
        """Its literals in the axioms' own words, with repeated function words kept apart."""
        observed = [same for each in self.literals for same in self._known_as(each, knowledge)]
        repeats = defaultdict(list)
        for literal in self.literals:
            if tag_of(literal) in ("", PREPOSITION):
                repeats[literal.predicate].append(literal.terms[0])
        return observed + [Literal(UNEQUAL, tuple(es)) for es in repeats.values() if len(es) > 1]

    def _known_as(self, literal: Literal, knowledge: KnowledgeBase) -> list[Literal]:
        """Parsers differ in lemmas, tags and arities, and axioms follow the one that made them."""
        tag = tag_of(literal)
        if literal.word is None or not tag:
            return [literal]
        for spelling in self._spellings(literal.word):
            by_tag = defaultdict(list)
            for signature in knowledge.lexicon.get(spelling, ()):
                by_tag[split_predicate(signature[0])[1]].append(signature)
            others = [
                signature
                for other, signatures in by_tag.items()
                if tag == UNTAGGED or PREPOSITION not in (tag, other)
                for signature in signatures
            ]
            if known := by_tag.get(tag) or others:
                terms = (*literal.terms, *(f"u{literal.word}_{slot}" for slot in range(9)))
                return [Literal(name, terms[:arity], word=literal.word) for name, arity in known]
        return [literal]

    def _spellings(self, word: int) -> list[str]:
        spellings = spellings_of(self.tokens[word], self.lang)
        if self.lang == "fa" and word + 1 in self.tokens:  # a space where a non-joiner belongs
            spellings.insert(0, fold(self.tokens[word].text + self.tokens[word + 1].text))
        return spellings


def tag_of(literal: Literal) -> str:
    return split_predicate(literal.predicate)[1]


def forms_of(sentences: Iterable[Marked], parser: Parser) -> Iterator[Form]:
    sentences, to_parse = tee(sentences)
    return map(_form_of, sentences, parser.parse(to_parse))


def _form_of(sentence: Marked, tokens: list[Token]) -> Form:
    literals, spans = literals_of(tokens), {}
    for role, offsets in zip(Role, (sentence.source_span, sentence.target_span), strict=True):
        if offsets:
            inside = _overlapping(tokens, *offsets)
            if not any(literal.word in inside for literal in literals):  # the parser erred
                literals += [
                    Literal(word_predicate(tokens[n].lemma, NOUN), (f"e{n}", f"x{n}"), word=n)
                    for n in inside
                ]
            words = frozenset(inside).intersection(literal.word for literal in literals)
            spans[role] = Span(fold(sentence.text[slice(*offsets)]), words)
    spoken = {each.word: tokens[each.word] for each in literals if each.word is not None}
    return Form(sentence.lang, spoken, literals, spans)


def _overlapping(tokens: Sequence[Token], start: int, end: int) -> list[int]:
    return [
        n
        for n, token in enumerate(tokens)
        if token.start < end and start < token.end and any(map(str.isalnum, token.text))
    ]
