"""A report as an Excel workbook: a sheet for each kind of table, with numbers unrounded."""

import io
import re
from collections.abc import Iterator, Sequence
from typing import Any

from openpyxl import Workbook
from openpyxl.chart import BarChart, Series
from openpyxl.chart.data_source import NumDataSource, NumRef
from openpyxl.chart.error_bar import ErrorBars
from openpyxl.chart.reference import Reference
from openpyxl.styles import Alignment, Font
from openpyxl.utils import get_column_letter

from metaeval.reports import tables
from metaeval.reports.blocks import Number, Table, Text
from metaeval.reports.document import outline
from metaeval.reports.figures import COLOURS
from metaeval.reports.scripts import in_english, printable
from metaeval.reports.wording import Report

WIDEST = 90  # characters
LINE = 15  # points
ESCAPE = re.compile("_(?=x[0-9A-Fa-f]{4}_)")  # Excel reads _x0041_ as A


def as_workbook(report: Report) -> bytes:
    sheets: dict[str, list[Sequence[Any]]] = {"Report": [["Part", report["study"]]]}
    captions = {}

    def add(table: Table, criterion: str | None) -> None:
        first = [criterion] if criterion else []
        header = ["Criterion"] * len(first) + list(_header(table))
        rows = sheets.setdefault(table.kind, [header])
        rows[0] = max(rows[0], header, key=len)
        rows += [first + list(_values(row)) for row in table.rows]
        captions[table.caption] = table.kind + (
            f": {criterion}" if table.kind == "Mixed model" else ""
        )

    for part in outline(report):
        for block in part.blocks:
            if isinstance(block, Text):
                sheets["Report"].append([part.title, in_english(block.text)])
            elif isinstance(block, Table):
                add(block, part.title if part.is_criterion else None)
        if part.is_criterion:
            add(tables.distribution(report["criteria"][part.title]), part.title)
    sheets["Report"] += [[f"Sheet {kind}", caption] for caption, kind in captions.items()]

    book = Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        _fill(book.create_sheet(name), rows)
    _chart(book.create_sheet("Chart", 1), report)
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def _header(table: Table) -> Iterator[str]:
    for name, cell in zip(table.header, table.rows[0], strict=True):
        is_interval = isinstance(cell, Number) and len(cell.values) == 2
        yield from ("95% from", "95% to") if is_interval else (name,)


def _values(row: list[str]) -> Iterator[Any]:
    for cell in row:
        yield from cell.values if isinstance(cell, Number) else (str(cell),)


def _fill(sheet: Any, rows: list[Sequence[Any]]) -> None:
    widths: dict[int, int] = {}
    # Left, or a cell that starts with a Farsi word would stand among the next column's numbers.
    left = Alignment("left", "top", wrap_text=True, indent=1)
    right, bold = Alignment("right", "top"), Font("Calibri", 11, bold=True)
    for number, row in enumerate(rows, 1):
        for column, value in enumerate(row, 1):
            cell = sheet.cell(number, column, _stored(value) if isinstance(value, str) else value)
            below = rows[1][column - 1 : column] if number == 1 else [value]
            cell.alignment = left if all(isinstance(v, str) for v in below) else right
            if isinstance(value, str):
                cell.data_type = "s"  # or one that starts with = would be a formula
                widths[column] = max(widths.get(column, 8), min(WIDEST, len(value)))
            elif isinstance(value, float):
                cell.number_format = "0.0E+00" if 0 < abs(value) < 0.001 else "0.000"
            if number == 1:
                cell.font = bold
        longest = max(len(str(value)) + WIDEST * str(value).count("\n") for value in row)
        if longest > WIDEST:
            sheet.row_dimensions[number].height = min(400, LINE * (1 + longest // WIDEST))
    for column, width in widths.items():
        sheet.column_dimensions[get_column_letter(column)].width = width + 4
    sheet.freeze_panes = "A2"
    sheet.page_setup.orientation, sheet.page_setup.fitToHeight = "landscape", 0
    sheet.sheet_properties.pageSetUpPr.fitToPage = True


def _stored(text: str) -> str:
    return ESCAPE.sub("_x005F_", printable(text))


def _chart(sheet: Any, report: Report) -> None:
    """The grouped bars, as a chart that Excel can restyle."""
    sections, systems, count = report["criteria"], report["systems"], len(report["criteria"])
    means = [[name, *map(section["means"].get, systems)] for name, section in sections.items()]
    margins = [
        [f"95% margin: {name}", *(_margin(section["intervals"].get(s)) for s in systems)]
        for name, section in sections.items()
    ]
    _fill(sheet, [["Criterion", *systems], *means, *margins])
    chart = BarChart()
    for column in range(2, len(systems) + 2):
        series = Series(Reference(sheet, column, 1, column, count + 1), title_from_data=True)
        cells = Reference(sheet, column, count + 2, column, 2 * count + 1)
        margin = NumDataSource(NumRef(str(cells)))
        series.errBars = ErrorBars("y", "both", "cust", noEndCap=False, plus=margin, minus=margin)
        series.graphicalProperties.solidFill = COLOURS[(column - 2) % len(COLOURS)][1:]
        chart.series.append(series)
    chart.set_categories(Reference(sheet, 1, 2, 1, count + 1))
    chart.y_axis.scaling.min = min(section["scale"][0] for section in sections.values())
    chart.x_axis.delete = chart.y_axis.delete = False
    chart.width, chart.height = 24, 11
    sheet.add_chart(chart, f"A{2 * count + 3}")


def _margin(bounds: list[float] | None) -> float | None:
    return (bounds[1] - bounds[0]) / 2 if bounds else None
