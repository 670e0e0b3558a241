"""The forms of a report. Each loads its libraries only when it is asked for."""

from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from metaeval.reports.inputs import Evidence


class Format(NamedTuple):
    label: str
    suffix: str
    is_binary: bool = False


FORMATS = {
    "text": Format("Text", ".txt"),
    "html": Format("HTML", ".html"),
    "pdf": Format("PDF", ".pdf", is_binary=True),
    "latex": Format("LaTeX", ".tex"),
    "xlsx": Format("XLSX", ".xlsx", is_binary=True),
    "json": Format("JSON", ".json"),
    "archive": Format("Replication archive", ".zip", is_binary=True),
}


def render(format_name: str, report: dict[str, Any], evidence: "Evidence") -> bytes:
    match format_name:
        case "html":
            from metaeval.reports.renderings.html import as_html

            return as_html(report)
        case "pdf":
            from metaeval.reports.renderings.pdf import as_pdf

            return as_pdf(report)
        case "latex":
            from metaeval.reports.renderings.latex import as_latex

            return as_latex(report)
        case "xlsx":
            from metaeval.reports.renderings.workbook import as_workbook

            return as_workbook(report)
        case "archive":
            from metaeval.reports.renderings.replication import as_archive

            return as_archive(report, evidence)
    from metaeval.reports.renderings.plain import as_json, as_text

    return as_json(report) if format_name == "json" else as_text(report)
