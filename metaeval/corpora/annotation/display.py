"""Marked sentences as they are drawn in lists."""

from collections.abc import Sequence
from itertools import pairwise

from markupsafe import Markup, escape

from metaeval.corpora.annotation.marks import Mark
from metaeval.formats.annotations.record import SIDES


def marked(text: str, marks: Sequence[Mark]) -> Markup:
    """Cut at every span's edge, so that spans may overlap."""
    spans = [(side, span) for mark in marks for side in SIDES if (span := mark.span(side))]
    parts = []
    for start, end in pairwise(sorted({0, len(text), *(at for _, span in spans for at in span)})):
        sides = " ".join(sorted({side for side, span in spans if span[0] <= start < span[1]}))
        words = escape(text[start:end])
        parts.append(Markup('<mark class="{}">{}</mark>').format(sides, words) if sides else words)
    return Markup().join(parts)
