"""Fitting a table on a printed page."""

from typing import NamedTuple

from metaeval.reports.blocks import Table
from metaeval.reports.drawing import WIDTH, text_width

STYLES = ((9, 6), (9, 4), (8, 3))  # sizes of type and padding, from the roomiest
NARROWER = 0.88  # the body's serif type, beside the figures' sans serif
BESIDE_RUNNING_TEXT = 100


class Fit(NamedTuple):
    """In points."""

    size: int
    padding: int
    widths: list[float]


def fit_table(table: Table) -> Fit:
    """Texts wrap where room is short, and numbers do not."""
    columns = zip(table.header, *table.rows, strict=True)
    ems = [0.3 + NARROWER * max(text_width(cell, 1) for cell in set(cells)) for cells in columns]
    roomy = (style for style in STYLES if sum(em * style[0] + 2 * style[1] for em in ems) <= WIDTH)
    size, padding = next(roomy, STYLES[-1])
    widths, numeric = [em * size for em in ems], table.numeric
    wrapping = [at for at in range(len(ems)) if not numeric[at]]
    for at in wrapping:
        if table.wraps not in (None, at):
            widths[at] = min(widths[at], BESIDE_RUNNING_TEXT)
    room = WIDTH - sum(2 * padding + width * numeric[at] for at, width in enumerate(widths))
    for done, at in enumerate(sorted(wrapping, key=widths.__getitem__)):
        widths[at] = min(widths[at], max(20, room / (len(wrapping) - done)))
        room -= widths[at]
    return Fit(size, padding, [round(width, 1) for width in widths])
