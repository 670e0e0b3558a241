"""A report's figures. Every one can be read without colour, and a system keeps its number."""

from math import ceil, floor, log10

from metaeval.reports import wording
from metaeval.reports.drawing import (
    FAINT,
    INK,
    WHITE,
    WIDTH,
    Box,
    Drawing,
    Label,
    shortened,
    text_width,
)
from metaeval.reports.wording import Section

# Okabe and Ito's colours, which stay apart under the common kinds of colour blindness.
COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442", "#999999"]
HIGHER, LOWER, NEITHER = "#0072b2", "#e69f00", "#eef1f4"
LOW_TO_HIGH = [(179, 88, 6), (241, 163, 64), (232, 232, 232), (103, 169, 207), (33, 102, 172)]
BARS_A_ROW, GROUPS_A_ROW = 36, 4
LONGEST_NAME = 30
MAX_MATRIX = 30
LINE = 14


def grouped_bars(sections: dict[str, Section], systems: list[str]) -> Drawing:
    """A group for each criterion, and in it a bar with its interval for each system."""
    drawing = Drawing()
    keys = [
        (COLOURS[at % len(COLOURS)], str(at + 1), shortened(name, LONGEST_NAME))
        for at, name in enumerate(systems)
    ]
    _legend(drawing, keys)
    by_axis: dict[float, list[str]] = {}
    for name, section in sections.items():
        by_axis.setdefault(ticks(*section["scale"])[-1], []).append(name)
    for names in by_axis.values():
        rows = ceil(len(names) / max(1, min(GROUPS_A_ROW, BARS_A_ROW // len(systems))))
        size = ceil(len(names) / rows)
        axis = ticks(
            min(sections[n]["scale"][0] for n in names), max(sections[n]["scale"][1] for n in names)
        )
        for at in range(0, len(names), size):
            _bar_row(drawing, {n: sections[n] for n in names[at : at + size]}, systems, axis, size)
    return drawing


def _bar_row(
    drawing: Drawing, sections: dict[str, Section], systems: list[str], axis: list[float], size: int
) -> None:
    left = max(text_width(f"{tick:g}") for tick in axis) + 8
    top, height = drawing.height + 10, 125

    def y(value: float) -> float:
        share = (value - axis[0]) / (axis[-1] - axis[0])
        return top + height * (1 - min(1, max(0, share)))

    for tick in axis:
        drawing.boxes.append(Box(left, y(tick) - 0.25, WIDTH - left, 0.5, FAINT))
        drawing.labels.append(Label(left - 4, y(tick) + 3, f"{tick:g}", "end"))
    room, bottom = (WIDTH - left) / size, top + height
    bar = min(30, room / (len(systems) + 1.5))
    for group, (name, section) in enumerate(sections.items()):
        middle = left + room * (group + 0.5)
        drawing.labels.append(
            Label(middle, bottom + 22, shortened(name, int(room / 5.5)), "middle", 9)
        )
        for at, system in enumerate(systems):
            x = middle + bar * (at - (len(systems) - 1) / 2)
            drawing.labels.append(Label(x, bottom + 9, str(at + 1), "middle", min(7, bar * 0.7)))
            if system not in section["means"]:
                continue
            end, colour = y(section["means"][system]), COLOURS[at % len(COLOURS)]
            drawing.boxes.append(Box(x - bar * 0.45, end, bar * 0.9, bottom - end, colour))
            if bounds := section["intervals"][system]:
                low, high = map(y, bounds)
                drawing.boxes.append(Box(x - 0.4, high, 0.8, low - high, INK))
                # An interval that runs off the axis gets no cap there, as it does not end there.
                caps = [y(bound) for bound in bounds if axis[0] <= bound <= axis[-1]]
                drawing.boxes += [Box(x - bar / 5, cap - 0.4, bar * 0.4, 0.8, INK) for cap in caps]
    drawing.boxes.append(Box(left, bottom - 0.3, WIDTH - left, 0.6, INK))
    drawing.height = bottom + 28


def distributions(section: Section, systems: list[str]) -> Drawing:
    """A bar for each system, divided by the share of each score."""
    drawing, scores = Drawing(), section["distribution"]["scores"]
    shades = [_shade(at / max(1, len(scores) - 1)) for at in range(len(scores))]
    _legend(
        drawing, [(colour, "", score) for (colour, _), score in zip(shades, scores, strict=True)]
    )
    ranked = wording.ranked(section)
    step = min(LINE, 540 / len(ranked))
    left = _row_names(drawing, ranked, systems, drawing.height + 4, step)
    for row, system in enumerate(ranked):
        counts = section["distribution"]["counts"][system]
        x, y = left, drawing.height + 4 + row * step
        for count, (colour, ink) in zip(counts, shades, strict=True):
            width = (WIDTH - left) * count / sum(counts)
            drawing.boxes.append(Box(x, y, width, step - 1.5, colour))
            if width > 19 and step > 11:
                share = f"{count / sum(counts):.0%}"
                drawing.labels.append(
                    Label(x + width / 2, y + step * 0.63, share, "middle", 7, ink)
                )
            x += width
    drawing.height += 6 + step * len(ranked)
    return drawing


def pair_matrix(section: Section, systems: list[str]) -> Drawing:
    """Row minus column. A significant difference is filled, and starred."""
    drawing, ranked = Drawing(), wording.ranked(section)
    keys = [(HIGHER, "", "row is higher*"), (LOWER, "", "row is lower*")]
    _legend(drawing, [*keys, (NEITHER, "", "no difference shown")])
    top, step = drawing.height + LINE, LINE + 2
    left = _row_names(drawing, ranked, systems, top, step)
    width = min(48, (WIDTH - left) / len(ranked))
    for at, name in enumerate(ranked):
        number = str(systems.index(name) + 1)
        drawing.labels.append(Label(left + width * (at + 0.5), top - 4, number, "middle", 7))
    for pair in (pair for pair in section["pairs"] if pair["p"] is not None):
        for row, column, sign in ((pair["a"], pair["b"], 1), (pair["b"], pair["a"], -1)):
            gap = sign * pair["difference"]
            colour = (HIGHER if gap > 0 else LOWER) if pair["significant"] else NEITHER
            x, y = left + width * ranked.index(column), top + step * ranked.index(row)
            drawing.boxes.append(Box(x, y, width - 1, step - 1, colour))
            text = wording.number(gap, wording.decimals_of(section), signed=True)
            size = min(7.5, (width - 2) / text_width(text + "*", 1))
            if size < 5:
                text, size = text[0] * pair["significant"], 7
            ink = WHITE if colour == HIGHER else INK
            text += "*" * pair["significant"]
            drawing.labels.append(
                Label(x + width / 2 - 0.5, y + step * 0.63, text, "middle", size, ink)
            )
    drawing.height = top + step * len(ranked) + 2
    return drawing


def cost_bars(rows: list[tuple[str, float, str, bool]]) -> Drawing:
    """For the planner. A row has a name, a length, a label, and whether it is the chosen one."""
    drawing, longest = Drawing(height=len(rows) * 20), max(length for _, length, _, _ in rows)
    for at, (name, length, label, chosen) in enumerate(rows):
        width, y = 290 * length / (longest or 1), at * 20
        drawing.boxes.append(Box(70, y + 2, width, 15, HIGHER if chosen else COLOURS[4]))
        drawing.labels += [
            Label(64, y + 13, name, "end", 10),
            Label(76 + width, y + 13, label, size=10),
        ]
    return drawing


def ticks(lowest: float, highest: float) -> list[float]:
    """Round values that span the scale, 11 at most."""
    span = highest - lowest or abs(highest) or 1
    unit = 10.0 ** floor(log10(span / 10))
    step = next(unit * factor for factor in (1, 2, 5, 10, 20) if span / (unit * factor) <= 9.01)
    if lowest % 1 == highest % 1 == 0 and span > 1:
        step = max(step, 1)
    first, last = floor(round(lowest / step, 6)), ceil(round(highest / step, 6))
    return [round(at * step, 12) for at in range(min(first, last - 1), last + 1)]


def _legend(drawing: Drawing, keys: list[tuple[str, str, str]]) -> None:
    """A number and a name are two labels, or a Farsi name would draw its number to its right."""
    x, y = 0.0, drawing.height
    for colour, number, name in keys:
        indent = 11 + (text_width(number) + 3 if number else 0)
        if x and x + indent + text_width(name) > WIDTH:
            x, y = 0, y + LINE - 2
        drawing.boxes.append(Box(x, y + 1, 8, 8, colour))
        drawing.labels += [Label(x + 11, y + 8, number), Label(x + indent, y + 8, name)]
        x += indent + text_width(name) + 12
    drawing.height = y + LINE - 2


def _row_names(
    drawing: Drawing, ranked: list[str], systems: list[str], top: float, step: float
) -> float:
    """Returns where the rows can start."""
    names, size = [shortened(name, LONGEST_NAME) for name in ranked], min(8, step * 0.8)
    for row, (system, name) in enumerate(zip(ranked, names, strict=True)):
        y = top + step * (row + 0.65)
        drawing.labels.append(Label(11, y, str(systems.index(system) + 1), "end", size))
        drawing.labels.append(Label(16, y, name, size=size))
    return 22 + max(text_width(name, size) for name in names)


def _shade(share: float) -> tuple[str, str]:
    """A colour from orange through grey to blue, and one that reads on it."""
    at = min(int(share * 4), 3)
    ends = zip(LOW_TO_HIGH[at], LOW_TO_HIGH[at + 1], strict=True)
    channels = (round(low + (high - low) * (share * 4 - at)) for low, high in ends)
    return "#" + bytes(channels).hex(), WHITE if abs(share - 0.5) > 0.38 else INK
