"""A metaphor as an answer stores it, and the rules for its spans."""

from collections.abc import Hashable, Iterable
from typing import Any

import msgspec
import regex
import sentencex

from metaeval.errors import InputError
from metaeval.formats.annotations import Annotation, Span, Suggestion
from metaeval.formats.annotations.record import check_inside
from metaeval.formats.annotations.roles import role_names

LETTER = regex.compile(r"\X")  # with its accents; a compound emoji is one
BLANK = regex.compile(r"[\s\p{Cf}]+")

# A full stop inside a number, or before a small letter, ends no sentence.
GOES_ON = regex.compile(r"(?<=\d\.)\d|(?<=\.\s*)\s*\p{Ll}")


class Mark(msgspec.Struct, omit_defaults=True):
    """The fields of an `Annotation` that are not about its sentence or its annotator."""

    source_span: Span | None = None
    target_span: Span | None = None
    source_concepts: list[str] = []
    target_concepts: list[str] = []
    is_metaphor: bool | None = True
    id: str = ""
    roles: list[Any] = []
    lf: str | None = None
    suggested: Suggestion | None = None

    @property
    def spans(self) -> tuple[Span | None, Span | None]:
        return self.source_span, self.target_span

    @property
    def is_literal(self) -> bool:
        return self.is_metaphor is False

    @property
    def role_names(self) -> list[str]:
        return sorted(role_names(self.roles))

    @property
    def meaning(self) -> Hashable:
        """Equal for two marks that agree."""
        concepts = frozenset(self.source_concepts), frozenset(self.target_concepts)
        return self.spans, concepts, self.is_literal

    def span(self, side: str) -> Span | None:
        return self.source_span if side == "source" else self.target_span

    def concepts(self, side: str) -> list[str]:
        return self.source_concepts if side == "source" else self.target_concepts


class Posted(Mark):
    """From the editor or the API. With no `target_roles`, those that are stored stay."""

    target_roles: list[str] | None = None


def roles_by_meaning(marks: Iterable[Mark]) -> dict[Hashable, frozenset[str]]:
    return {mark.meaning: role_names(mark.roles) for mark in marks if mark.roles}


def meaning_of(marks: Iterable[Mark]) -> frozenset[Hashable]:
    return frozenset(mark.meaning for mark in marks)


def enriched(mark: Mark, others: Iterable[Mark]) -> Mark:
    """Of marks on the same spans, only one may have roles, or have come with a suggestion."""
    for other in others:
        if other.spans == mark.spans:
            mark = msgspec.structs.replace(
                mark,
                id=mark.id or other.id,
                roles=mark.roles or other.roles,
                lf=mark.lf or other.lf,
                suggested=mark.suggested or other.suggested,
            )
    return mark


def mark_of(record: Annotation) -> Mark:
    return msgspec.convert(record, Mark, from_attributes=True)


def tidy_span(text: str, span: Span | None, side: str) -> Span:
    """Whole letters, with no blank at either end."""
    if span is None:
        raise InputError(f"Select the {side} words.")
    check_inside(text, span, side)
    letters = [
        letter.span()
        for letter in LETTER.finditer(text)
        if letter.end() > span[0] and letter.start() < span[1] and not BLANK.fullmatch(letter[0])
    ]
    if not letters:
        raise InputError(f"The {side} span {list(span)} holds only blanks.")
    return letters[0][0], letters[-1][1]


def tidy_spans(text: str, lang: str, source: Span | None, target: Span | None) -> tuple[Span, Span]:
    """A metaphor's two spans do not overlap, and lie in one sentence."""
    source, target = tidy_span(text, source, "source"), tidy_span(text, target, "target")
    earlier, later = sorted((source, target))
    if earlier[1] > later[0]:
        raise InputError("The source and the target overlap. Each needs words of its own.")
    ends = (one["end_index"] for one in sentencex.get_sentence_boundaries(lang, text))
    between = (end for end in ends if earlier[0] < end < later[1])
    if end := next((end for end in between if not GOES_ON.match(text, end)), None):
        raise InputError(
            "The source and the target must lie in one sentence, "
            f"but one ends with '{text[max(end - 30, 0) : end].strip()}'."
        )
    return source, target
