"""The Human Evaluation Datasheet of Shimorina and Belz (2022), with its questions' numbers."""

from statistics import NormalDist, median

from metaeval.reports import methods, wording
from metaeval.reports.wording import Report, Section

Entry = tuple[str, str, str | None]


def answers(report: Report) -> list[dict[str, str | None]]:
    """An answer is None where only the researcher can give it."""
    entries = [(None, entry) for entry in _study(report)]
    entries += [
        (name, entry)
        for name, section in report["criteria"].items()
        for entry in _criterion(report, name, section)
    ]
    entries += [(None, entry) for entry in _criteria(report) + _ethics(report)]
    entries.sort(key=lambda entry: [int(part) for part in entry[1][0].split(".")])
    return [
        {"question": question, "topic": topic, "criterion": criterion, "answer": answer or None}
        for criterion, (question, topic, answer) in entries
    ]


def _told(report: Report, *topics: str) -> str:
    return " ".join(filter(None, map(report["protocol"].get, topics)))


def _study(report: Report) -> list[Entry]:
    counts = sorted(
        {n for section in report["criteria"].values() for n in section["items"].values()}
    )
    quality = " ".join(filter(None, [_told(report, "checks"), methods.exclusions(report)]))
    simulated = " (simulated)" if report["simulated"] else ""
    return [
        ("1.1", "The paper", None),
        ("1.2", "Where the resources are", None),
        ("1.3", "Contact", None),
        ("2.1", "Type of the systems' input", None),
        ("2.2", "Type of their output", None),
        ("2.3", "Their task", None),
        ("2.4", "Input languages", None),
        ("2.5", "Output languages", _told(report, "languages")),
        ("3.1.1", "Outputs for each system", " to ".join(map(str, counts[:1] + counts[1:][-1:]))),
        ("3.1.2", "How they were chosen", _told(report, "selection")),
        ("3.1.3", "Statistical power", _power(report)),
        ("3.2.1", "Number of raters", f"{report['raters']}{simulated}"),
        ("3.2.2", "Kind of raters: pay", _told(report, "pay")),
        ("3.2.2", "Kind of raters: expertise, and ties to the authors", None),
        ("3.2.3", "Recruitment", _told(report, "recruitment", "screening")),
        ("3.2.4", "Training and practice", _told(report, "training", "instructions")),
        ("3.2.5", "Other traits of raters", _told(report, "background")),
        ("3.3.1", "Preregistration", None),
        ("3.3.2", "How responses were collected", _told(report, "collection")),
        ("3.3.3", "Quality control", quality),
        ("3.3.4", "What raters saw", _told(report, "interface")),
        ("3.3.5", "Freedom in timing", _told(report, "timing")),
        ("3.3.6", "Questions and feedback", None),
        ("3.3.7", "Where raters worked", _told(report, "place")),
        ("3.3.8", "Conditions there", None),
    ]


def _criteria(report: Report) -> list[Entry]:
    """What is the same for every criterion, or open for each."""
    return [
        ("4.1.1", "Type of quality, for each criterion", None),
        ("4.1.2", "Form or content, for each criterion", None),
        ("4.1.3", "Frame of reference, for each criterion", None),
        ("4.2.1", "Objective or subjective", _told(report, "judgement")),
        ("4.2.2", "Absolute or relative", _told(report, "mode")),
        ("4.2.3", "Intrinsic or extrinsic", None),
        ("4.3.5", "How the scale was shown", _told(report, "instrument")),
        ("4.3.6", "The task, if there is no scale", "N/A"),
        ("4.3.8", "Form of elicitation", None),
        ("4.3.9", "Aggregation", methods.AGGREGATION),
        (
            "4.3.10",
            "Effect size and test",
            f"{methods.tests(report)} {methods.looks(report)}".strip(),
        ),
    ]


def _criterion(report: Report, name: str, section: Section) -> list[Entry]:
    lowest, highest = section["scale"]
    labels = "; ".join(f"{point} = {label}" for point, label in section["labels"].items())
    run_here = bool(report["protocol"])
    unworded = "N/A" if run_here else None
    return [
        ("4.3.1", "Name", name),
        ("4.3.2", "Definition", section["guidance"] or unworded),
        ("4.3.3", "Size of the scale", str(highest - lowest + 1) if run_here else None),
        ("4.3.4", "Values", f"{methods.scale_of(section).capitalize()}. {labels}".strip()),
        ("4.3.7", "Question", section["question"] or unworded),
        ("4.3.11", "Agreement", wording.agreement(section)),
    ]


def _ethics(report: Report) -> list[Entry]:
    return [
        ("5.1", "Ethics approval", None),
        ("5.2", "Personal data: consent", _told(report, "consent")),
        ("5.2", "Personal data: in the outputs, and how it was handled", None),
        ("5.3", "Special categories of data", None),
        ("5.4", "Impact assessments", None),
    ]


def _power(report: Report) -> str | None:
    """What the design can find, which unlike observed power does not restate the p-values."""
    normal, gaps = NormalDist(), []
    for name, section in report["criteria"].items():
        errors = [
            pair["standard_error"]
            for pair in section["pairs"]
            if pair["standard_error"] and not pair["exploratory"]
        ]
        if errors:
            reach = normal.inv_cdf(1 - 0.025 / len(errors)) + normal.inv_cdf(0.8)
            gap = wording.number(reach * median(errors), wording.decimals_of(section))
            gaps.append(f"{gap} on {name}")
    if not gaps:
        return None
    return (
        "Worked out afterwards from the median standard error, by the normal approximation: 80% "
        f"power after Holm for a gap of about {wording.listed(gaps, methods.EVERY)}."
    )
