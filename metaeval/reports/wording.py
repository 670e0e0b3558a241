"""A report's figures in words, the same in every rendering."""

from typing import Any

Section = dict[str, Any]  # the report on one criterion

MISSING = "n/a"
METHOD = (
    "Means are means of item means, with 95% intervals. A difference is over the items that have "
    "both systems. The default test treats items and raters as samples if there are about 10 "
    "raters or more, and is the paired t-test on item means otherwise; its p is adjusted by Holm's "
    "method within each criterion. The paired t-test beside it is not adjusted, and ignores that "
    "raters differ in which systems they like. Where every item shows the very same difference, t "
    "is infinite, and the sign test stands in for it."
)


def number(value: float | None, *, signed: bool = False) -> str:
    return MISSING if value is None else f"{value:{'+' if signed else ''}z.2f}"


def interval(bounds: list[float] | None) -> str:
    return MISSING if bounds is None else f"{bounds[0]:z.2f} to {bounds[1]:z.2f}"


def p_value(p: float | None) -> str:
    if p is None:
        return MISSING
    if p < 0.001:
        return "<0.001"
    return "<0.05" if 0.0495 <= p < 0.05 else f"{p:.3f}"  # 0.050 would read as not significant


def ranked(section: Section) -> list[str]:
    return sorted(section["means"], key=lambda system: -section["means"][system])


def outcome(pair: dict[str, Any]) -> str:
    if pair["p"] is None:
        return "too few ratings" if pair["items"] else "no item in common"
    if not pair["significant"]:
        return "no difference shown"
    return f"{pair['a'] if pair['difference'] > 0 else pair['b']} is higher"


def headline(section: Section) -> str:
    best, *others = ranked(section)
    if not others:
        return f"{best} is the only system, so there is nothing to compare."
    if all(pair["p"] is None for pair in section["pairs"]):
        return "There are too few ratings of the same items to compare the systems."
    winners = {
        (pair["a"], pair["b"]) if pair["difference"] > 0 else (pair["b"], pair["a"])
        for pair in section["pairs"]
        if pair["significant"]
    }
    if not winners:
        return "No difference between the systems is shown. That does not make them equal."
    unbeaten = [system for system in others if (best, system) not in winners]
    if not unbeaten:
        return f"{best} scores higher than every other system."
    return f"{best} has the highest mean, but is not shown to be above {', '.join(unbeaten)}."


def scope(section: Section) -> str:
    if section["scope"] == "new raters":
        few = [f"{p['a']} and {p['b']}" for p in section["pairs"] if p["scope"] != "new raters"]
        but = f" Too few raters compared {'; '.join(few)}: those tests hold for these raters only."
        return "The tests hold for new raters and new items like these." + (but if few else "")
    return (
        f"The tests hold for these raters only: {section['effective_raters']:.1f} effective raters "
        "are too few to show that others would agree."
    )


def agreement(section: Section) -> str:
    """The bounds of 0.8 and 0.667 are Krippendorff's."""
    ordinal = section["alpha"]["ordinal"]
    if ordinal is None:
        return (
            "Krippendorff's alpha is undefined: it needs outputs rated twice, and scores that vary."
        )
    levels = [(0.8, "high"), (0.667, "moderate"), (0.1, "low"), (-0.1, "near zero")]
    word = next((word for bound, word in levels if ordinal >= bound), "worse than chance")
    return (
        f"Agreement between raters is {word}: Krippendorff's alpha is {number(ordinal)} (ordinal) "
        f"and {number(section['alpha']['interval'])} (interval)."
    )


def cautions(report: dict[str, Any]) -> list[str]:
    found = []
    if report["simulated"]:
        found.append("These ratings are simulated. No person gave them.")
    if report["answers"] < report["answers_wanted"]:
        found.append(
            f"The study has {report['answers']:,} of {report['answers_wanted']:,} answers. "
            "Stopping when the p-values look good produces false findings."
        )
    alphas = {name: section["alpha"]["ordinal"] for name, section in report["criteria"].items()}
    if noisy := [name for name, alpha in alphas.items() if alpha is not None and alpha < 0.1]:
        found.append(
            f"On {', '.join(noisy)}, raters agree with each other little more than chance, or "
            "less. The outputs may be much alike, the question unclear or the raters careless."
        )
    return found
