"""Hobbs-style literals from a parse, in Universal Dependencies' labels or spaCy's English ones.

Token n has the eventuality `en` and the entity `xn`. An empty slot gets a fresh `uN`.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import count, pairwise

from kb_mapping.knowledge import ADJECTIVE, ADVERB, NOUN, PREPOSITION, UNTAGGED, VERB
from kb_mapping.logic import Literal
from kb_mapping.spelling import fold
from kb_mapping.tokens import NO_TAG, Token

NOMINAL = ("NOUN", "PROPN", "PRON", "NUM", "SYM", "X")
SUBJECTS = ("nsubj", "csubj")
PASSIVE_SUBJECTS = ("nsubjpass", "nsubj:pass", "csubjpass", "csubj:pass")
CLAUSES_OF_NOUNS = ("relcl", "acl", "acl:relcl", "amod")
PARTICLES = ("prt", "compound:prt")
RELATIVES = ("who", "whom", "which", "that", "que", "который", "که")
NEGATIONS = ("not", "n't", "never", "no", "не")
PRONOUNS = {
    "male": ("he", "him", "his", "himself", "él"),
    "female": ("she", "her", "hers", "herself", "ella"),
    "neuter": ("it", "its", "itself"),
    "person": ("they", "them", "their", "who", "او"),
}


def word_predicate(lemma: str, tag: str) -> str:
    """Fit to be written in an axiom."""
    name = re.sub(r"[\s();:]+", "_", fold(lemma))
    return f"{name}-{tag}"


def literals_of(tokens: list[Token]) -> list[Literal]:
    is_parsed = any(token.relation not in ("", "_") for token in tokens)
    return list(_Tree(tokens).literals() if is_parsed else _linked_by_adjacency(tokens))


def _linked_by_adjacency(tokens: list[Token]) -> Iterator[Literal]:
    words = [n for n, token in enumerate(tokens) if token.tag not in ("ADP", "DET", "PUNCT")]
    for n in words:
        yield Literal(word_predicate(tokens[n].lemma, UNTAGGED), (f"e{n}", f"x{n}"), word=n)
    for left, right in pairwise([-1, *words, len(tokens)]):
        ends = tuple(f"x{n}" if 0 <= n < len(tokens) else f"u{n + 1}" for n in (left, right))
        between = [n for n in range(left + 1, right) if tokens[n].tag == "ADP"]
        for n in between:
            yield Literal(word_predicate(tokens[n].lemma, PREPOSITION), (f"e{n}", *ends), word=n)
        if not between and left >= 0 and right < len(tokens):
            yield Literal("next", (f"e{len(tokens) + left}", *ends))


class _Tree:
    def __init__(self, tokens: list[Token]) -> None:
        self.tokens = tokens
        self.children: dict[int | None, list[int]] = defaultdict(list)
        for n, token in enumerate(tokens):
            self.children[token.head].append(n)
        self._unfilled = (f"u{n}" for n in count())
        self._eventualities = (f"e{n}" for n in count(len(tokens)))

    def literals(self) -> Iterator[Literal]:
        for n, token in enumerate(self.tokens):
            if any(map(str.isalnum, token.text)):
                if word := self._word(n):
                    predicate, *terms = word
                    yield Literal(predicate, (f"e{n}", *self._filled(terms)), word=n)
                if link := self._link(n):
                    predicate, *terms = link
                    yield Literal(predicate, (next(self._eventualities), *self._filled(terms)))

    def _filled(self, terms: list[str]) -> list[str]:
        return [term or next(self._unfilled) for term in terms]

    def _word(self, n: int) -> tuple[str, ...] | None:
        """The predicate of the word itself, and its terms after the eventuality."""
        token = self.tokens[n]
        lemma, head, tag = fold(token.lemma), token.head, token.tag
        if token.relation == "neg" or (lemma in NEGATIONS and tag != "DET"):
            return "not", self._event(head)
        if lemma in ("or", "o", "или", "یا") and token.relation == "cc" and head is not None:
            other = self.tokens[head].head if head > n else self._child(head, "conj")
            return "or", *(
                self._term(end) for end in ((other, head) if head > n else (head, other))
            )
        if lemma in ("if", "si", "если", "اگر") and head is not None:
            return "imp", self._event(head), self._event(self.tokens[head].head)
        if tag == "VERB" or (tag == "AUX" and self._is_main_verb(n)):
            return word_predicate(lemma, VERB), *self._arguments(n)
        if tag == "ADV" or token.relation in PARTICLES:
            return word_predicate(lemma, ADVERB), self._event(head)
        if tag == "ADJ":
            return word_predicate(lemma, ADJECTIVE), self._entity(n)
        if tag == "ADP" or token.relation in ("prep", "agent"):
            return word_predicate(lemma, PREPOSITION), *self._joined_by(n)
        if tag == "NUM" and token.relation.startswith("nummod"):
            return "card", self._entity(head), re.sub(r"\W", "_", lemma)
        if tag == "PRON":
            return None if self._antecedent(n) is not None else (_kind_of(token), self._entity(n))
        if tag in NOMINAL or tag == NO_TAG:
            return word_predicate(lemma, NOUN), self._entity(n)
        return None

    def _link(self, n: int) -> tuple[str, ...] | None:
        """A relation that no word stands for."""
        token = self.tokens[n]
        if token.relation == "compound:lvc":
            return "NVE", self._entity(n), self._event(token.head)
        if token.tag not in NOMINAL:
            return None
        if token.relation in ("compound", "flat", "flat:name"):
            return "nn", self._entity(n), self._entity(token.head)
        if token.relation in ("poss", "nmod:poss") or (
            token.relation == "nmod" and self._child(n, "case") is None
        ):
            return "of-in", self._entity(token.head), self._entity(n)
        if token.relation == "appos":
            return "equal", self._entity(token.head), self._entity(n)
        if (subject := self._subject_of_predicate(n)) is not None:
            return "equal", self._term(subject), self._entity(n)
        return None

    def _child(self, n: int | None, *relations: str) -> int | None:
        children = self.children[n] if n is not None else ()
        return next((c for c in children if self.tokens[c].relation in relations), None)

    def _first_conjunct(self, n: int) -> int:
        for _ in self.tokens:  # bounded, as a faulty parse may have a cycle
            head = self.tokens[n].head
            if self.tokens[n].relation != "conj" or head is None:
                break
            n = head
        return n

    def _is_main_verb(self, n: int) -> bool:
        is_helper = self.tokens[n].relation.startswith(("aux", "cop"))
        return not is_helper and self._child(n, "attr", "acomp") is None

    def _subject_of_predicate(self, n: int) -> int | None:
        """`poverty` for `abyss` in "poverty is an abyss"."""
        first = self._first_conjunct(n)
        if self.tokens[first].relation in ("attr", "acomp"):
            return self._child(self.tokens[first].head, *SUBJECTS)
        return None if self.tokens[first].tag == "VERB" else self._child(first, *SUBJECTS)

    def _antecedent(self, n: int) -> int | None:
        token = self.tokens[n]
        if fold(token.lemma) in RELATIVES and token.head is not None:
            clause = self.tokens[token.head]
            return clause.head if clause.relation in CLAUSES_OF_NOUNS else None
        return None

    def _event(self, n: int | None) -> str:
        if n is not None and self.tokens[n].tag == "AUX" and not self._is_main_verb(n):
            n = self._child(n, "attr", "acomp")
        return "" if n is None else f"e{n}"

    def _entity(self, n: int | None) -> str:
        if n is None:
            return ""
        bearer = self._antecedent(n)
        if self.tokens[n].tag == "ADJ":
            first = self.tokens[self._first_conjunct(n)]
            bearer = first.head if first.relation == "amod" else self._subject_of_predicate(n)
            if bearer is not None and (antecedent := self._antecedent(bearer)) is not None:
                bearer = antecedent
        return f"x{n if bearer is None else bearer}"

    def _term(self, n: int | None) -> str:
        """What stands for a phrase in another's literal."""
        is_thing = n is not None and self.tokens[n].tag in NOMINAL
        return self._entity(n) if is_thing else self._event(n)

    def _joined_by(self, preposition: int) -> tuple[str, str]:
        head = self.tokens[preposition].head
        if self.tokens[preposition].relation in ("case", "mark") and head is not None:
            return self._term(self.tokens[head].head), self._term(head)
        return self._term(head), self._term(self._child(preposition, "pobj", "pcomp"))

    def _arguments(self, verb: int) -> tuple[str, str, str]:
        """The doer, the object and the indirect object."""
        subject, is_passive = self._subject(verb)
        patient = self._child(verb, "dobj", "obj")
        patient = self._child(verb, "ccomp", "xcomp") if patient is None else patient
        if is_passive:
            agent = self._child(verb, "obl:agent")
            agent = self._child(self._child(verb, "agent"), "pobj") if agent is None else agent
            subject, patient = agent, patient if subject is None else subject
        return (
            self._term(subject),
            self._term(patient),
            self._term(self._child(verb, "dative", "iobj")),
        )

    def _subject(self, verb: int) -> tuple[int | None, bool]:
        """Its own, or the one that it takes from the clause above; and whether it is passive."""
        token, n = self.tokens[verb], verb
        is_participle = "Tense=Past" in token.features and "VerbForm=Part" in token.features
        is_passive = self._child(verb, *PASSIVE_SUBJECTS, "auxpass", "aux:pass") is not None or (
            is_participle and self._child(verb, *SUBJECTS, "aux", "dobj", "obj") is None
        )
        for _ in self.tokens:
            subject, head = self._child(n, *SUBJECTS, *PASSIVE_SUBJECTS), self.tokens[n].head
            relation = self.tokens[n].relation
            if subject is None and relation in CLAUSES_OF_NOUNS:
                subject = head
            if subject is None and relation == "xcomp":
                subject = self._child(head, "dobj", "obj", "iobj")
            if subject is not None or head is None or relation not in ("xcomp", "conj"):
                break
            n = head
        return subject, is_passive


def _kind_of(pronoun: Token) -> str:
    for kind, words in PRONOUNS.items():
        if fold(pronoun.text) in words:
            return kind
    if "Person=1" in pronoun.features or "Person=2" in pronoun.features:
        return "person"
    genders = {"Gender=Masc": "male", "Gender=Fem": "female"}
    return next((kind for mark, kind in genders.items() if mark in pronoun.features), "thing")
