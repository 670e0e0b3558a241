"""A report's tables."""

from textwrap import wrap
from typing import Any

from metaeval.reports import wording
from metaeval.reports.blocks import Finding, Number, Table
from metaeval.reports.wording import Pair, Report, Section

OPEN = "[open]"
LONGEST_EXAMPLE = 600
LONGEST_CELL = 1500


def means(section: Section) -> Table:
    places, grouped = (
        wording.decimals_of(section),
        any(p["p"] is not None for p in section["pairs"]),
    )
    header = ["Rank", "System", "Items", "Mean", "95% interval"]
    rows = [
        [
            _count(section["ranks"][name]),
            name,
            _count(section["items"][name]),
            _number(section["means"][name], places),
            _interval(section["intervals"][name], places),
        ]
        for name in wording.ranked(section)
    ]
    caption = "Means of item means."
    if grouped:
        header.append("Groups")
        caption += " Systems that share a letter cannot be told apart."
        for row in rows:
            row.append(" ".join(section["groups"][row[1]]))
    return Table("Means", caption, header, rows)


def pairs(section: Section) -> Table:
    places = wording.decimals_of(section)
    header = [
        "First",
        "Second",
        "Items",
        "Diff.",
        "95% interval",
        "dz",
        "p",
        "p (t)",
        "p (W)",
        "Verdict",
    ]
    rows = [
        [
            pair["a"],
            pair["b"],
            _count(pair["items"]),
            _number(pair["difference"], places, signed=True),
            _interval(pair["interval"], places),
            _number(pair["effect_size"], signed=True),
            *(_p(pair[key]) for key in ("p", "p_paired_t", "p_wilcoxon")),
            _verdict(pair, section),
        ]
        for pair in sorted(section["pairs"], key=lambda pair: pair["exploratory"])
    ]
    caption = (
        "Every pair, first minus second. The verdict rests on p, the default test after Holm. The "
        "paired t-test (t) and Wilcoxon's signed-rank test (W) are not adjusted, and ignore that "
        "raters differ in which systems they like. The effect size dz is the difference divided by "
        "its SD over items."
    )
    return Table("Pairs", caption, header, rows)


def _verdict(pair: Pair, section: Section) -> str:
    limits = []
    if pair["p"] is not None and pair["scope"] != section["scope"]:
        limits.append(pair["scope"])
    if pair["exploratory"] and not section["exploratory"]:
        limits.append("exploratory")
    verdict = wording.outcome(pair) + (f" ({', '.join(limits)})" if limits else "")
    return Finding(verdict) if pair["significant"] else verdict


def distribution(section: Section) -> Table:
    counts = section["distribution"]["counts"]
    rows = [
        [name, score, _count(count)]
        for name in wording.ranked(section)
        for score, count in zip(section["distribution"]["scores"], counts[name], strict=True)
    ]
    return Table("Distributions", "Ratings by score.", ["System", "Score", "Ratings"], rows)


def agreement(report: Report) -> Table:
    header = ["Criterion", "Ordinal alpha", "95% interval", "Interval alpha", "95% interval"]
    rows = [
        [
            name,
            *(
                cell
                for level, alpha in section["alpha"].items()
                for cell in (_number(alpha), _interval(section["alpha_intervals"][level]))
            ),
            _number(section["reliability"]),
        ]
        for name, section in report["criteria"].items()
    ]
    caption = "Agreement between raters, and the reliability of the system means."
    return Table("Agreement", caption, [*header, "Reliability"], rows)


def with_excluded(section: Section) -> Table:
    places, everyone = wording.decimals_of(section), section["with_excluded"]
    rows = [
        [
            name,
            _number(section["means"].get(name), places),
            _number(everyone["means"][name], places),
            _interval(everyone["intervals"][name], places),
        ]
        for name in wording.ranked(everyone)
    ]
    header = ["System", "Mean without", "Mean with", "95% interval"]
    return Table("Exclusions", "Means without and with the excluded raters.", header, rows)


def mixed_model(section: Section) -> Table:
    places, model = wording.decimals_of(section), section["mixed_model"]
    rows = [
        [
            pair["a"],
            pair["b"],
            _number(pair["difference"], places, signed=True),
            _number(pair["standard_error"], places + 1),
            _number(pair["degrees"], 1),
            _p(pair["p"]),
        ]
        for pair in model["pairs"]
    ]
    deviations = ", ".join(f"{term} {sd:.{places}f}" for term, sd in model["sd"].items())
    caption = (
        f"The linear mixed model {model['formula']}, by REML, with Satterthwaite's degrees of "
        f"freedom and p after Holm. SDs: {deviations}."
    )
    caption += "" if model["converged"] else " The fit did not converge, so do not rely on it."
    return Table("Mixed model", caption, ["First", "Second", "Diff.", "SE", "df", "p"], rows)


def correlations(found: list[dict[str, Any]], other: str) -> Table:
    rows = [
        [
            row["a"],
            row["b"],
            *(
                cell
                for part in (row["outputs"], row["systems"])
                for cell in (
                    _count(part["count"]),
                    *(_number(part[k]) for k in ("pearson", "spearman")),
                )
            ),
        ]
        for row in found
    ]
    header = ["Criterion", other, "Outputs", "r", "rho", "Systems", "r", "rho"]
    caption = "Pearson's r and Spearman's rho, over outputs' mean scores and over systems' means."
    return Table(f"Correlations by {other.lower()}", caption, header, rows)


def examples(report: Report) -> Table:
    sections = report["criteria"]
    rows = []
    for example in report["examples"]:
        text, scores = " ".join(example["text"].split()), example["means"]
        shown = [wording.number(scores[n], wording.decimals_of(s) - 1) for n, s in sections.items()]
        cut = text if len(text) <= LONGEST_EXAMPLE else text[:LONGEST_EXAMPLE] + "…"
        rows.append([example["item"], example["system"], cut, " / ".join(shown)])
    caption = f"Items drawn at random, with their mean scores for {' / '.join(sections)}."
    return Table("Examples", caption, ["Item", "System", "Text", "Scores"], rows, wraps=2)


def datasheet(report: Report) -> Table:
    rows = []
    for entry in report["datasheet"]:
        topic = entry["topic"] + (f": {entry['criterion']}" if entry["criterion"] else "")
        # Long instructions go on in further rows, as LaTeX breaks no page inside a cell.
        first, *rest = wrap(entry["answer"] or "", LONGEST_CELL, replace_whitespace=False) or [OPEN]
        rows += [[entry["question"], topic, first], *(["", "", more] for more in rest)]
    caption = (
        "The Human Evaluation Datasheet (Shimorina and Belz, 2022), by its questions' numbers. "
        f"{OPEN} marks what only the researcher can answer."
    )
    return Table("Datasheet", caption, ["No.", "Question", "Answer"], rows, wraps=2)


def _count(count: int) -> Number:
    return Number(f"{count:,}", count)


def _number(value: float | None, places: int = 2, *, signed: bool = False) -> Number:
    return Number(wording.number(value, places, signed=signed), value)


def _interval(bounds: list[float] | None, places: int = 2) -> Number:
    return Number(wording.interval(bounds, places), *(bounds or (None, None)))


def _p(p: float | None) -> Number:
    return Number(wording.p_value(p), p)
