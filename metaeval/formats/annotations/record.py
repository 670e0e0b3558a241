"""One metaphor in one sentence. Offsets are code points, the end exclusive."""

from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import regex

from metaeval.errors import InputError
from metaeval.formats.annotations.concepts import concept_name

Span = tuple[int, int]

SIDES = ("source", "target")
MAX_TEXT = 20_000
MAX_LABEL = 150  # of an id, and of an annotator's name
LATIN = regex.compile(r"\p{Latin}")
LANGUAGES = {"english": "en", "spanish": "es", "farsi": "fa", "persian": "fa", "russian": "ru"}


@dataclass(frozen=True)
class Suggestion:
    """The concepts that a knowledge base offered the annotator, best first."""

    knowledge_base: str
    source_concepts: list[str]
    target_concepts: list[str]


@dataclass(slots=True)
class Annotation:
    """Any label may be missing. No spans and `is_metaphor=False` say that the text has none."""

    id: str
    lang: str
    text: str
    source_span: Span | None = None
    target_span: Span | None = None
    source_concepts: list[str] = field(default_factory=list)
    target_concepts: list[str] = field(default_factory=list)
    is_metaphor: bool | None = None
    roles: list[Any] = field(default_factory=list)
    lf: str | None = None
    suggested: Suggestion | None = None
    annotator: str = ""
    is_settlement: bool = False
    note: str = ""

    @property
    def has_labels(self) -> bool:
        labels = self.source_span, self.target_span, self.source_concepts, self.target_concepts
        return any(labels) or self.is_metaphor is not None


@lru_cache(maxsize=256)
def language_code(typed: str) -> str:
    code = typed.strip().lower()
    code = LANGUAGES.get(code) or regex.split("[-_]", code)[0]
    if not regex.fullmatch("[a-z]{2,3}", code):
        raise InputError(f"'{typed[:30]}' is not a language code such as en, es, fa or ru.")
    return code


def _assumed_language(text: str) -> str:
    if not text.isascii() and 2 * len(LATIN.findall(text)) < sum(map(str.isalpha, text)):
        raise InputError("The text is not in English, and no language is named. Name it.")
    return "en"


def checked(record: Annotation) -> Annotation:
    """Makes the record's names canonical. Its text is never changed, as offsets rest on it."""
    if not record.text.strip():
        raise InputError("The text is empty.")
    if len(record.text) > MAX_TEXT:
        raise InputError(f"The text is over the limit of {MAX_TEXT:,} characters.")
    if max(len(record.id), len(record.annotator)) > MAX_LABEL:
        raise InputError(f"An id or an annotator's name holds {MAX_LABEL} characters at most.")
    for side, span in zip(SIDES, (record.source_span, record.target_span), strict=True):
        if span:
            check_inside(record.text, span, side)
    record.lang = language_code(record.lang) if record.lang else _assumed_language(record.text)
    record.source_concepts = list(dict.fromkeys(map(concept_name, record.source_concepts)))
    record.target_concepts = list(dict.fromkeys(map(concept_name, record.target_concepts)))
    return record


def check_inside(text: str, span: Span, side: str) -> None:
    if not 0 <= span[0] < span[1] <= len(text):
        raise InputError(
            f"The {side} span {list(span)} is empty or outside the text, which has {len(text)} "
            "characters. Count code points from 0, and leave the end out."
        )
    if text[span[0] : span[1]].isspace():
        raise InputError(f"The {side} span {list(span)} holds only blanks.")
