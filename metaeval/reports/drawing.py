"""Figures as boxes and labels, which a page, a PDF and plain LaTeX can all draw as they are.

A plotting library would need a job for every page, and would leave LaTeX with files to include.
"""

from dataclasses import dataclass, field
from html import escape
from typing import Literal, NamedTuple

from metaeval.reports.scripts import printable

WIDTH = 450  # points, the text's width on A4 and on US letter
INK, FAINT, WHITE = "#1b2530", "#dce2e8", "#ffffff"
FONTS = "Helvetica, Arial, 'Liberation Sans', 'DejaVu Sans', sans-serif"

Anchor = Literal["start", "middle", "end"]


class Box(NamedTuple):
    """From the top left corner."""

    x: float
    y: float
    width: float
    height: float
    colour: str


class Label(NamedTuple):
    """`y` is the baseline."""

    x: float
    y: float
    text: str
    anchor: Anchor = "start"
    size: float = 8
    colour: str = INK


@dataclass
class Drawing:
    height: float = 0
    boxes: list[Box] = field(default_factory=list)
    labels: list[Label] = field(default_factory=list)

    def svg(self, title: str = "") -> str:
        boxes = (
            f'<rect x="{box.x:.1f}" y="{box.y:.1f}" width="{box.width:.1f}" '
            f'height="{box.height:.1f}" fill="{box.colour}"/>'
            for box in self.boxes
        )
        labels = (
            f'<text x="{label.x:.1f}" y="{label.y:.1f}" text-anchor="{label.anchor}" '
            f'font-size="{label.size:.1f}" fill="{label.colour}">{_xml(label.text)}</text>'
            for label in self.labels
        )
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {self.height:.0f}" '
            f'width="{WIDTH}pt" height="{self.height:.0f}pt" font-family="{FONTS}" role="img" '
            f'aria-label="{_xml(title)}">{"".join(boxes)}{"".join(labels)}</svg>'
        )


def shortened(text: str, most: int) -> str:
    """Cut in the middle, as names often differ only at their ends."""
    return text if len(text) <= most else f"{text[: most // 2]}…{text[-(most // 2) + 1 :]}"


def text_width(text: str, size: float = 8) -> float:
    """An estimate, on the wide side."""
    return size * sum(1 if c > "\u2e7f" else 0.72 if c.isupper() else 0.58 for c in text)


def _xml(text: str) -> str:
    return escape(printable(text))
