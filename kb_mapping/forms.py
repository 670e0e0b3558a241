"""The logical form of a sentence, whole or filtered to a metaphor's spans."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, takewhile, tee
from typing import NamedTuple, Protocol

from kb_mapping.dependencies import literals_of, word_predicate
from kb_mapping.knowledge import NOUN, PREPOSITION, KnowledgeBase, split_predicate
from kb_mapping.logic import UNEQUAL, Literal, Side, Signature
from kb_mapping.parsing import Parser, Text
from kb_mapping.spelling import fold
from kb_mapping.tokens import Token, joined_runs, lemma_of, spellings_of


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
    spans: dict[Side, Span]

    def whole(self) -> "Form":
        """As if no span were marked."""
        return replace(self, spans={})

    def filtered(self) -> "Form":
        """The spans' own literals, and those that join them. Whole, unless both are marked."""
        if len(self.spans) < len(Side):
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

    def literals_in(self, side: Side) -> list[Literal]:
        return [literal for literal in self.literals if literal.word in self.spans[side].words]

    def observation(self, knowledge: KnowledgeBase) -> list[Literal]:
        """Its literals in the axioms' own words, with repeated function words kept apart."""
        observed = list(self._in_own_words(knowledge))
        repeats = defaultdict(list)
        for literal in self.literals:
            if tag_of(literal) in ("", PREPOSITION):
                repeats[literal.predicate].append(literal.terms[0])
        return observed + [Literal(UNEQUAL, tuple(es)) for es in repeats.values() if len(es) > 1]

    def _in_own_words(self, knowledge: KnowledgeBase) -> Iterator[Literal]:
        """Parsers differ in lemmas, tags and arities, and axioms follow the one that made them."""
        absorbed: Container[int | None] = ()
        for literal in self.literals:
            if literal.word in absorbed:
                continue
            if literal.word is None or not tag_of(literal):
                yield literal
                continue
            size, known = self._known_as(literal.word, tag_of(literal), knowledge)
            absorbed = range(literal.word + 1, literal.word + size)
            terms = (*literal.terms, *(f"u{literal.word}_{slot}" for slot in range(9)))
            renamed = [Literal(name, terms[:arity], word=literal.word) for name, arity in known]
            yield from renamed or [literal]

    def _known_as(
        self, word: int, tag: str, knowledge: KnowledgeBase
    ) -> tuple[int, list[Signature]]:
        """How many words make one, and its predicates."""
        token = self.tokens[word]

        def lookup(text: str, lemma: str) -> list[Signature]:
            return knowledge.predicates_for(spellings_of(text, lemma, self.lang), tag)

        if self.lang != "fa":
            return 1, lookup(token.text, token.lemma)
        for size, compound in joined_runs(self._texts_from(word)):
            if fold(compound) in knowledge.lexicon:
                return size, lookup(compound, compound)
        parts = (lookup(part, lemma_of(fold(part), "fa")) for part in token.text.split("\u200c"))
        return 1, lookup(token.text, token.lemma) or list(chain.from_iterable(parts))

    def _texts_from(self, word: int) -> list[str]:
        """The word and those after it, up to a gap or the edge of a span."""

        def is_alike(other: int) -> bool:
            spans = (span.words for span in self.spans.values())
            return other in self.tokens and all((word in s) == (other in s) for s in spans)

        return [self.tokens[other].text for other in takewhile(is_alike, range(word, word + 4))]


def tag_of(literal: Literal) -> str:
    return split_predicate(literal.predicate)[1]


def forms_of(sentences: Iterable[Marked], parser: Parser) -> Iterator[Form]:
    sentences, to_parse = tee(sentences)
    return map(_form_of, sentences, parser.parse(to_parse))


def _form_of(sentence: Marked, tokens: list[Token]) -> Form:
    literals, spans = literals_of(tokens), {}
    for side, offsets in zip(Side, (sentence.source_span, sentence.target_span), strict=True):
        if offsets:
            inside = _overlapping(tokens, *offsets)
            if not any(literal.word in inside for literal in literals):  # the parser erred
                literals += [
                    Literal(word_predicate(tokens[n].lemma, NOUN), (f"e{n}", f"x{n}"), word=n)
                    for n in inside
                ]
            words = frozenset(inside).intersection(literal.word for literal in literals)
            spans[side] = Span(fold(sentence.text[slice(*offsets)]), words)
    spoken = {each.word: tokens[each.word] for each in literals if each.word is not None}
    return Form(sentence.lang, spoken, literals, spans)


def _overlapping(tokens: Sequence[Token], start: int, end: int) -> list[int]:
    return [
        n
        for n, token in enumerate(tokens)
        if token.start < end and start < token.end and any(map(str.isalnum, token.text))
    ]
