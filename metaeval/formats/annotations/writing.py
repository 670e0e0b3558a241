"""Annotations as JSON Lines, which read back exactly, or as CSV for a spreadsheet."""

import csv
import io
from collections.abc import Iterable, Iterator

import msgspec

from metaeval.formats.annotations.record import SIDES, Annotation, Span
from metaeval.formats.spreadsheets import as_text

OPTIONAL = ("is_metaphor", "roles", "lf", "suggested", "annotator", "note")
COLUMNS = [
    *("id", "lang", "text", "is_metaphor"),
    *(f"{side}_{part}" for side in SIDES for part in ("start", "end", "words", "concepts")),
    *("suggested_by", "suggested_sources", "suggested_targets"),
    *("annotator", "is_settlement", "note", "roles", "lf"),
]


def json_lines(records: Iterable[Annotation]) -> Iterator[str]:
    for record in records:
        line = msgspec.to_builtins(record)
        for name in OPTIONAL:
            if line[name] in (None, "", []):
                del line[name]
        if not record.is_settlement:
            del line["is_settlement"]
        yield msgspec.json.encode(line).decode() + "\n"


def csv_lines(records: Iterable[Annotation]) -> Iterator[str]:
    yield ",".join(COLUMNS) + "\r\n"
    for record in records:
        line = io.StringIO()
        csv.writer(line).writerow(map(_cell, _row(record)))
        yield line.getvalue()


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, list):
        return " ".join(value)
    return as_text(value) if isinstance(value, str) else value


def _row(one: Annotation) -> list[object]:
    def placed(span: Span | None) -> tuple[object, ...]:
        return (*span, one.text[span[0] : span[1]]) if span else ("", "", "")

    return [
        *(one.id, one.lang, one.text, one.is_metaphor),
        *(*placed(one.source_span), one.source_concepts),
        *(*placed(one.target_span), one.target_concepts),
        *(vars(one.suggested).values() if one.suggested else ("", "", "")),
        *(one.annotator, one.is_settlement, one.note),
        msgspec.json.encode(one.roles).decode() if one.roles else "",
        one.lf,
    ]
