"""What a document is made of. Each rendering knows only how to write these."""

from dataclasses import dataclass
from typing import Literal, Self

from metaeval.reports.drawing import Drawing


class Number(str):
    """A number or an interval as it is shown. A spreadsheet gets the `values` behind it."""

    values: tuple[float | None, ...]

    def __new__(cls, shown: str, *values: float | None) -> Self:
        number = super().__new__(cls, shown)
        number.values = values
        return number


class Finding(str):
    """A cell that a page makes stand out."""

    stands_out = True


@dataclass
class Text:
    text: str
    style: Literal["plain", "lead", "warning", "small"] = "plain"


@dataclass
class Table:
    kind: str  # tables of one kind share a sheet of a workbook
    caption: str
    header: list[str]
    rows: list[list[str]]
    wraps: int | None = None  # the column whose cells are running text

    @property
    def numeric(self) -> list[bool]:
        return [isinstance(cell, Number) for cell in self.rows[0]]


@dataclass
class Figure:
    kind: str
    caption: str
    drawing: Drawing


Block = Text | Table | Figure


@dataclass
class Part:
    title: str
    blocks: list[Block]
    subtitle: str = ""
    is_criterion: bool = False
