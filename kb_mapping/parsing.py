"""Dependency parses from CoNLL-U or spaCy, and plain words where there is neither."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache
from itertools import groupby
from typing import Any, Protocol

import conllu

from kb_mapping.errors import MappingError
from kb_mapping.spelling import fold
from kb_mapping.tokens import Token, lemma_of, unparsed_tokens

PLURALS = ("NNS", "NNPS")  # spaCy's English rules make "taxis" of "taxes", and keep "Elections"


class Text(Protocol):
    @property
    def lang(self) -> str: ...
    @property
    def text(self) -> str: ...


class Parser:
    def __init__(
        self, pipeline_for: Callable[[str], Any] = lambda lang: None, treebank: str = ""
    ) -> None:
        """`pipeline_for` gives a language's spaCy pipeline or None. `treebank` is CoNLL-U."""
        self._pipeline_for = cache(pipeline_for)
        self._treebank = Treebank(treebank) if treebank else None

    def parse(self, texts: Iterable[Text]) -> Iterator[list[Token]]:
        for lang, run in groupby(texts, key=lambda each: each.lang):
            sentences = (each.text for each in run)
            if self._treebank:
                yield from map(self._treebank.tokens_of, sentences)
            elif pipeline := self._pipeline_for(lang):
                yield from map(_spacy_tokens, pipeline.pipe(sentences, batch_size=64))
            else:
                yield from (unparsed_tokens(sentence, lang) for sentence in sentences)


def _spacy_tokens(doc: Any) -> list[Token]:
    return [
        Token(
            start=word.idx,
            end=word.idx + len(word),
            text=word.text,
            lemma=lemma_of(fold(word.text), "en")
            if word.tag_ in PLURALS
            else word.lemma_ or word.text,
            tag=word.pos_,
            head=None if word.head == word else word.head.i,
            relation=word.dep_,
            features=str(word.morph),
        )
        for word in doc
    ]


class Treebank:
    """Parses found by their letters, so that spacing and the order of the file do not matter."""

    def __init__(self, text: str) -> None:
        self._sentences: dict[str, list[Token]] = {}
        try:
            for number, sentence in enumerate(conllu.parse(re.sub("\r\n?", "\n", text)), 1):
                letters, tokens = _conllu_tokens(sentence)
                if not all(token.head is None or 0 <= token.head < len(tokens) for token in tokens):
                    raise MappingError(f"Sentence {number} of the CoNLL-U has a head outside it.")
                self._sentences[letters] = tokens
        except (conllu.exceptions.ParseException, KeyError, TypeError) as error:
            raise MappingError(f"The parses are not CoNLL-U, with ten columns: {error}") from error

    def tokens_of(self, text: str) -> list[Token]:
        offsets = [offset for offset, letter in enumerate(text) if not letter.isspace()]
        letters, start = "".join(text.split()), 0
        tokens: list[Token] = []
        while start < len(letters):  # the parser may have cut the text into several sentences
            ends = range(len(letters), start, -1)
            end = next((end for end in ends if letters[start:end] in self._sentences), None)
            if end is None:
                raise MappingError(f"The CoNLL-U has no parse of this sentence: {text[:200]}")
            before = len(tokens)
            tokens += [
                replace(
                    token,
                    start=offsets[start + token.start],
                    end=offsets[start + token.end - 1] + 1,
                    head=None if token.head is None else before + token.head,
                )
                for token in self._sentences[letters[start:end]]
            ]
            start = end
        return tokens


def _conllu_tokens(sentence: conllu.TokenList) -> tuple[str, list[Token]]:
    """Offsets count letters without blanks. The words of a contraction share its offsets."""
    letters, start, contraction_end, tokens = "", 0, 0, []
    for row in sentence:
        is_word = isinstance(row["id"], int)
        if (is_word and row["id"] > contraction_end) or (not is_word and row["id"][1] == "-"):
            start = len(letters)
            letters += "".join(row["form"].split())
            contraction_end = 0 if is_word else row["id"][2]
        if is_word:
            features = "|".join(f"{name}={value}" for name, value in (row["feats"] or {}).items())
            lemma = row["form"] if row["lemma"] == "_" else row["lemma"]
            head = row["head"] - 1 if row["head"] else None
            grammar = row["upos"].strip("_"), head, row["deprel"], features
            tokens.append(Token(start, len(letters), row["form"], lemma, *grammar))
    return letters, tokens
