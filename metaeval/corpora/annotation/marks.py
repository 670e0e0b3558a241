"""A metaphor as an answer stores it, and the rules for its spans."""

from collections.abc import Hashable, Iterable
from typing import Any

import msgspec

from metaeval.formats.annotations import Annotation, Span, Suggestion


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
    def meaning(self) -> Hashable:
        """Equal for two marks that agree."""
        concepts = frozenset(self.source_concepts), frozenset(self.target_concepts)
        return self.spans, concepts, self.is_literal

    def span(self, side: str) -> Span | None:
        return self.source_span if side == "source" else self.target_span

    def concepts(self, side: str) -> list[str]:
        return self.source_concepts if side == "source" else self.target_concepts


def meaning_of(marks: Iterable[Mark]) -> frozenset[Hashable]:
    return frozenset(mark.meaning for mark in marks)


def mark_of(record: Annotation) -> Mark:
    return msgspec.convert(record, Mark, from_attributes=True)
