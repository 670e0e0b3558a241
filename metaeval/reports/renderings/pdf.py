"""A report as a PDF, set by Typst. Users' text reaches it as data, never as markup."""

import json
from typing import Any

import typst

from metaeval.reports.blocks import Block, Figure, Text
from metaeval.reports.document import short_outline
from metaeval.reports.renderings.fitting import fit_table
from metaeval.reports.renderings.html import TEMPLATES
from metaeval.reports.scripts import in_english, printable
from metaeval.reports.wording import Report
from metaeval.studies.rating.display import direction


def as_pdf(report: Report) -> bytes:
    parts = [
        {
            "title": _text(part.title),
            "subtitle": _text(part.subtitle),
            "blocks": list(map(_block, part.blocks)),
        }
        for part in short_outline(report)
    ]
    document = json.dumps({"title": _text(report["study"]), "parts": parts})
    layout = TEMPLATES.get_source(None, "reports/report.typ")[0]  # type: ignore[arg-type]
    # Tagging every cell for screen readers takes gigabytes in a long table; the HTML serves them.
    return typst.compile(layout.encode(), sys_inputs={"report": document}, pdf_tags=False)


def _text(text: str) -> tuple[str, str]:
    leftward = direction(text) == "rtl"
    return (printable(text), "rtl") if leftward else (in_english(text), "ltr")


def _block(block: Block) -> dict[str, Any]:
    if isinstance(block, Text):
        return {"kind": block.style, "text": in_english(block.text)}
    if isinstance(block, Figure):
        return {"kind": "figure", "caption": block.caption, "svg": block.drawing.svg()}
    return {
        "kind": "table",
        "caption": in_english(block.caption),
        **fit_table(block)._asdict(),
        "numeric": block.numeric,
        "header": block.header,
        "cells": [
            _text(cell) if at == block.wraps else (in_english(cell), "ltr")
            for row in block.rows
            for at, cell in enumerate(row)
        ],
    }
