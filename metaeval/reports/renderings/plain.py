"""A report as JSON, and as text for a terminal."""

from collections.abc import Iterator
from textwrap import fill

import msgspec

from metaeval.reports.blocks import Block, Table, Text
from metaeval.reports.scripts import printable
from metaeval.reports.wording import Report

WIDTH = 100


def as_json(report: Report) -> bytes:
    return msgspec.json.format(msgspec.json.encode(report)) + b"\n"


def as_text(report: Report) -> bytes:
    """Without the figures and the datasheet."""
    from metaeval.reports.document import outline

    pieces = [report["study"]]
    for part in outline(report):
        if part.title != "Datasheet" or part.is_criterion:
            pieces.append(f"{part.title}\n{'=' * len(part.title)}")
            pieces += [piece for block in part.blocks for piece in block_as_text(block)]
    return printable("\n\n".join(pieces) + "\n").encode()


def block_as_text(block: Block) -> Iterator[str]:
    from tabulate import tabulate

    if isinstance(block, Text):
        yield fill(block.text, WIDTH)
    elif isinstance(block, Table):
        yield fill(block.caption, WIDTH)
        yield tabulate(
            [list(map(str, row)) for row in block.rows],
            block.header,
            disable_numparse=True,
            colalign=["right" if numeric else "left" for numeric in block.numeric],
            maxcolwidths=[60 if at == block.wraps else None for at in range(len(block.header))],
        )
