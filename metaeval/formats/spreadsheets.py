"""CSV that is safe to open in a spreadsheet."""

import csv
import re
from collections.abc import Iterable, Sequence
from typing import IO

EXCEL_ENCODING = "utf-8-sig"  # without the byte-order mark, Excel garbles non-Latin text
FORMULA = re.compile(r"[=+\-@\t\r](?!\d*\.?\d*\Z)")


def as_text(cell: str) -> str:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    return "'" + cell if FORMULA.match(cell) else cell


def write_csv(file: IO[str], header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Callers pass users' text through `as_text`, once for each value rather than each cell."""
    writer = csv.writer(file)
    writer.writerow(header)
    writer.writerows(rows)
