"""A report as text or JSON. The page is templates/reports/verdict.html."""

import json
from collections.abc import Callable
from textwrap import fill

from tabulate import tabulate

from metaeval.reports import wording
from metaeval.reports.report import Report

WIDTH = 100


def as_json(report: Report) -> str:
    return json.dumps(report, indent=2, ensure_ascii=False, allow_nan=False) + "\n"


def as_text(report: Report) -> str:
    totals = ", ".join(f"{name}: {report[name]:,}" for name in ("items", "raters", "answers"))
    parts = [f"{report['study']} ({totals})"]
    parts += [fill(caution, WIDTH) for caution in wording.cautions(report)]
    for name, section in report["criteria"].items():
        title = "{} ({} to {})".format(name, *section["scale"])
        summary = (wording.headline(section), wording.scope(section), wording.agreement(section))
        parts.append("\n".join([title, "=" * len(title), *(fill(s, WIDTH) for s in summary)]))
        parts.append(_means(section))
        if section["pairs"]:
            parts.append(_pairs(section))
    parts.append(fill(f"{wording.METHOD} Made by metaeval {report['version']}.", WIDTH))
    return "\n\n".join(parts) + "\n"


def _means(section: wording.Section) -> str:
    rows = [
        (name, wording.number(section["means"][name]), wording.interval(section["intervals"][name]))
        for name in wording.ranked(section)
    ]
    return tabulate(rows, ("System", "Mean", "95% interval"), disable_numparse=True)


def _pairs(section: wording.Section) -> str:
    rows = [
        (
            *(pair["a"], pair["b"], pair["items"], wording.number(pair["difference"], signed=True)),
            *(
                wording.p_value(pair["p"]),
                wording.p_value(pair["p_paired_t"]),
                wording.outcome(pair),
            ),
        )
        for pair in section["pairs"]
    ]
    header = ("A", "B", "Items", "A - B", "p (default)", "p (paired t)", "Verdict")
    return tabulate(rows, header, disable_numparse=True)


RENDERINGS: dict[str, Callable[[Report], str]] = {"text": as_text, "json": as_json}
