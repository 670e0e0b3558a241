"""A report as one LaTeX file: booktabs tables, and figures that LaTeX draws itself."""

import unicodedata

import regex

from metaeval.reports.blocks import Block, Figure, Number, Table, Text
from metaeval.reports.document import short_outline
from metaeval.reports.drawing import WIDTH, Drawing
from metaeval.reports.renderings.fitting import fit_table
from metaeval.reports.renderings.html import TEMPLATES
from metaeval.reports.scripts import LEFTWARD, printable
from metaeval.reports.wording import Report
from metaeval.studies.rating.display import direction

SPECIAL = {
    **{character: "\\" + character for character in "#$%&_{}"},
    **{character: "{" + character + "}" for character in "[]*"},  # else they extend a \\
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\textquotedbl{}",
    "`": r"\textasciigrave{}",
}
# What pdfLaTeX sets without help: Latin-1, most of Latin Extended-A, and common punctuation.
NEEDS_UNICODE = regex.compile(r"[^\n -~\xa0-ĥĨ-ķĹ-ľŁ-ňŊ-ťŨ-ž–—‘’“”„…€]")
RIGHTWARD = r"\p{Bidi_Class=L}"
# A stretch in one direction, with the spaces and signs inside it.
RIGHT_TO_LEFT = regex.compile(rf"({LEFTWARD}(?:[^{RIGHTWARD},;/]*{LEFTWARD})?\p{{M}}*)")
LEFT_TO_RIGHT = regex.compile(rf"({RIGHTWARD}(?:(?:(?!{LEFTWARD}).)*[{RIGHTWARD}0-9])?)")
ROWS_ON_A_PAGE = 21
LONG_WORD = regex.compile(r"\S{14,}")
BREAK = "\0"  # where a long word may break; `printable` has removed any that the text had
STYLES = {
    "plain": "{}",
    "lead": r"\textbf{{{}}}",
    "warning": r"\caution{{{}}}",
    "small": r"{{\small {}\par}}",
}


def as_latex(report: Report) -> bytes:
    pieces = [rf"{{\LARGE\bfseries {escape(report['study'])}\par}}"]
    for part in short_outline(report):
        pieces.append(rf"\heading{{{escape(part.title)}}}")
        if part.subtitle:
            pieces.append(rf"\emph{{{escape(part.subtitle)}}}")
        pieces += map(_block, part.blocks)
    body = "\n\n".join(pieces)
    fonts = "unicode" if NEEDS_UNICODE.search(body) else "latin"
    head, preamble = (
        TEMPLATES.get_source(None, f"reports/{name}.tex")[0]  # type: ignore[arg-type]
        for name in (fonts, "preamble")
    )
    return f"{head}{preamble}\\begin{{document}}\n\n{body}\n\n\\end{{document}}\n".encode()


def escape(text: str, *, english: bool = False) -> str:
    """An `english` text runs to the right, whatever names it holds."""
    text = " ".join(unicodedata.normalize("NFC", printable(text)).split())
    if not english and direction(text) == "rtl":
        return rf"\RL{{{_with_stretches(text, LEFT_TO_RIGHT, 'LR')}}}"
    return _with_stretches(text, RIGHT_TO_LEFT, "RL")


def _with_stretches(text: str, pattern: regex.Pattern[str], command: str) -> str:
    pieces = map(_literal, [text] if text.isascii() else pattern.split(text))
    return "".join(
        rf"\{command}{{{piece}}}" if at % 2 else piece for at, piece in enumerate(pieces)
    )


def _literal(text: str) -> str:
    text = LONG_WORD.sub(
        lambda word: regex.sub(r"([-_/.]|[0-9a-f]{8})(?=\w)", rf"\1{BREAK}", word[0]), text
    )
    text = "".join(SPECIAL.get(character, character) for character in text)
    # Two hyphens, commas or apostrophes would melt into another sign.
    return regex.sub(r"([-,'])(?=\1)", r"\1{}", text).replace(BREAK, r"\allowbreak{}")


def _block(block: Block) -> str:
    if isinstance(block, Text):
        return STYLES[block.style].format(escape(block.text, english=True))
    if isinstance(block, Figure):
        picture, caption = _picture(block.drawing), escape(block.caption)
        return f"\\begin{{figure}}[H]\n{picture}\n\\caption{{{caption}}}\n\\end{{figure}}"
    return _table(block)


def _table(table: Table) -> str:
    size, padding, widths = fit_table(table)
    kinds = zip(table.numeric, widths, strict=True)
    columns = "".join("r" if numeric else f"P{{{width}pt}}" for numeric, width in kinds)
    style = rf"\fontsize{{{size}}}{{{size + 2}}}\selectfont\setlength\tabcolsep{{{padding}pt}}"
    caption = rf"\caption{{{escape(table.caption, english=True)}}}"
    head = [r"\toprule", _row(table.header), r"\midrule"]
    rows = [_row(row, table.wraps) for row in table.rows]
    if table.wraps is None and len(rows) <= ROWS_ON_A_PAGE:  # two-column papers refuse longtable
        lines = [
            rf"\begin{{table}}[H]\centering{style}",
            caption,
            rf"\begin{{tabular}}{{{columns}}}",
        ]
        lines += [*head, *rows, r"\bottomrule", r"\end{tabular}", r"\end{table}"]
    else:
        lines = ["{" + style, rf"\begin{{longtable}}{{{columns}}}", caption + r"\\"]
        lines += [*head, r"\endfirsthead", *head, r"\endhead", r"\bottomrule", r"\endfoot"]
        lines += [*rows, r"\end{longtable}}"]
    return "\n".join(lines)


def _row(cells: list[str], running: int | None = None) -> str:
    shown = (
        escape(cell).replace("-", "$-$")
        if isinstance(cell, Number)
        else escape(cell, english=at != running)
        for at, cell in enumerate(cells)
    )
    return " & ".join(shown) + r" \\"


def _picture(drawing: Drawing) -> str:
    height = drawing.height
    lines = [rf"\begin{{picture}}({WIDTH},{height:.0f})"]
    lines += [
        rf"\put({box.x:.1f},{height - box.y - box.height:.1f})"
        rf"{{\chartbox{{{box.colour[1:].upper()}}}{{{box.width:.1f}}}{{{box.height:.1f}}}}}"
        for box in drawing.boxes
    ]
    sides = {"start": "l", "middle": "c", "end": "r"}
    lines += [
        rf"\put({label.x:.1f},{height - label.y:.1f}){{\chartlabel{{{label.colour[1:].upper()}}}"
        rf"{{{label.size:.1f}}}{{{sides[label.anchor]}}}{{{escape(label.text)}}}}}"
        for label in drawing.labels
        if label.text
    ]
    return "\n".join([*lines, r"\end{picture}"])
