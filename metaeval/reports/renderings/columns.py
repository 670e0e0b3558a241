"""Fitting a table on a printed page."""

from metaeval.reports.blocks import Table
from metaeval.reports.drawing import WIDTH, text_width

PADDING = 3  # points on either side of a cell
SIZES = (9, 8, 7)
NARROWER = 0.88  # the body's serif type, beside the figures' sans serif
BESIDE_RUNNING_TEXT = 125


def fit_columns(table: Table) -> tuple[int, list[float]]:
    """The size of the type, and each column's width in points. Texts wrap, and numbers do not."""
    columns = zip(table.header, *table.rows, strict=True)
    ems = [NARROWER * max(text_width(cell, 1) for cell in set(column)) for column in columns]
    room = WIDTH - 2 * PADDING * len(ems)
    size = next((size for size in SIZES if sum(ems) * size <= room), SIZES[-1])
    if table.wraps is not None:
        size = SIZES[1]
    widths = [em * size for em in ems]
    if table.wraps is not None:
        widths = [
            w if at == table.wraps else min(w, BESIDE_RUNNING_TEXT) for at, w in enumerate(widths)
        ]
    wrapping = sorted(
        (at for at, numeric in enumerate(table.numeric) if not numeric), key=widths.__getitem__
    )
    room -= sum(width for width, numeric in zip(widths, table.numeric, strict=True) if numeric)
    for done, at in enumerate(wrapping):
        widths[at] = min(widths[at], max(20, room / (len(wrapping) - done)))
        room -= widths[at]
    return size, [round(width, 1) for width in widths]
