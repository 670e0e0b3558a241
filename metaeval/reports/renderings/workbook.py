"""A report as an Excel workbook: a sheet for each kind of table, with numbers unrounded."""

import io
from collections.abc import Iterator, Sequence
from typing import Any

from openpyxl import Workbook
from openpyxl.chart import BarChart, Series
from openpyxl.chart.data_source import NumData, NumDataSource, NumVal
from openpyxl.chart.error_bar import ErrorBars
from openpyxl.chart.reference import Reference
from openpyxl.styles import Alignment, Font
from openpyxl.utils import get_column_letter

from metaeval.reports import tables
from metaeval.reports.blocks import Number, Table, Text
from metaeval.reports.document import outline
from metaeval.reports.drawing import printable
from metaeval.reports.figures import COLOURS
from metaeval.reports.wording import Report

WIDEST = 90  # characters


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
                sheets["Report"].append([part.title, block.text])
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
        yield from cell.values if isinstance(cell, Number) else (cell,)


def _fill(sheet: Any, rows: list[Sequence[Any]]) -> None:
    widths: dict[int, int] = {}
    wrapped, bold = Alignment(wrap_text=True, vertical="top"), Font(bold=True)
    for number, row in enumerate(rows, 1):
        for column, value in enumerate(row, 1):
            cell = sheet.cell(number, column, printable(value) if isinstance(value, str) else value)
            if isinstance(value, str):
                cell.data_type = "s"  # or one that starts with = would be a formula
                widths[column] = max(widths.get(column, 8), min(WIDEST, len(value)))
                if len(value) > WIDEST:
                    cell.alignment = wrapped
            elif isinstance(value, float):
                cell.number_format = "0.0E+00" if 0 < abs(value) < 0.001 else "0.000"
            if number == 1:
                cell.font = bold
    for column, width in widths.items():
        sheet.column_dimensions[get_column_letter(column)].width = width + 3
    sheet.freeze_panes = "A2"
    sheet.page_setup.orientation, sheet.page_setup.fitToHeight = "landscape", 0
    sheet.sheet_properties.pageSetUpPr.fitToPage = True


def _chart(sheet: Any, report: Report) -> None:
    """The grouped bars, as a chart that Excel can restyle."""
    sections, systems = report["criteria"], report["systems"]
    means = [[name, *map(section["means"].get, systems)] for name, section in sections.items()]
    _fill(sheet, [["Criterion", *systems], *means])
    chart = BarChart()
    for at, system in enumerate(systems):
        series = Series(Reference(sheet, at + 2, 1, at + 2, len(means) + 1), title_from_data=True)
        bounds = (section["intervals"].get(system) or (0, 0) for section in sections.values())
        halves = [NumVal(row, v=(high - low) / 2) for row, (low, high) in enumerate(bounds)]
        margins = NumDataSource(numLit=NumData(ptCount=len(halves), pt=halves))
        series.errBars = ErrorBars(
            errBarType="both", errValType="cust", plus=margins, minus=margins
        )
        series.graphicalProperties.solidFill = COLOURS[at % len(COLOURS)][1:]
        chart.series.append(series)
    chart.set_categories(Reference(sheet, 1, 2, 1, len(means) + 1))
    chart.y_axis.scaling.min = min(section["scale"][0] for section in sections.values())
    chart.x_axis.delete = chart.y_axis.delete = False
    chart.width, chart.height = 24, 11
    sheet.add_chart(chart, f"A{len(means) + 3}")
