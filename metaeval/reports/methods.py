"""A methods paragraph for a paper. It claims only what the report knows."""

from statistics import fmean

from metaeval.reports.wording import Report, Section, counted, listed, number
from metaeval.stats.rule import NEW_RATERS

AGGREGATION = (
    "A system's score is the mean of its item means, and a difference between two systems is "
    "taken over the items that have both."
)
EVERY = 100


def paragraph(report: Report) -> str:
    protocol = report["protocol"]
    procedure = ("recruitment", "screening", "interface", "training", "checks", "pay")
    sentences = [
        "The ratings are simulated." if report["simulated"] else "",
        _design(report),
        *(protocol.get(topic, "") for topic in procedure),
        exclusions(report),
        AGGREGATION,
        tests(report),
        looks(report),
        _agreement(report),
        f"The analysis was made with metaeval {report['version']}.",
    ]
    return " ".join(filter(None, sentences))


def scale_of(section: Section) -> str:
    lowest, highest = section["scale"]
    return f"{'a scale' if section['scale_is_stated'] else 'scores'} from {lowest} to {highest}"


def exclusions(report: Report) -> str:
    told, excluded = report["protocol"].get("exclusions", ""), report["excluded_raters"]
    if not excluded:
        return str(told)
    told = told or f"Further ratings, by {counted(excluded, 'rater')}, were excluded."
    return f"{told} Results were computed with and without the excluded ratings."


def tests(report: Report) -> str:
    sections = report["criteria"].values()
    scopes = {p["scope"] for s in sections for p in s["pairs"] if p["p"] is not None}
    if not scopes:
        return "The design supports no test between systems."
    test = (
        "Systems were compared by two-sided t-tests on item means, with standard errors clustered "
        "on items and raters, so that results extend to new items and new raters."
    )
    if NEW_RATERS not in scopes:
        test = (
            "Systems were compared by two-sided paired t-tests on item means, with standard errors "
            "widened where raters' workloads were uneven. With fewer than about 10 effective "
            "raters, results extend to new items but are not shown for new raters."
        )
    elif len(scopes) > 1:
        test += " Comparisons by fewer than about 10 effective raters hold for those raters only."
    if any(pair["confounded"] for section in sections for pair in section["pairs"]):
        test += " Systems that were scored by different raters were not tested."
    model = (
        " A linear mixed model with random item x system and rater x system terms was fitted too."
    )
    return (
        f"{test} {_family(report)} Effect sizes are Cohen's dz, and 95% confidence intervals are "
        "not adjusted." + (model if any(section["mixed_model"] for section in sections) else "")
    )


def looks(report: Report) -> str:
    if report["p_values_seen_at"]:
        return "P-values were looked at before data collection ended."
    return ""


def _design(report: Report) -> str:
    by_scale: dict[str, list[str]] = {}
    for name, section in report["criteria"].items():
        by_scale.setdefault(scale_of(section), []).append(name)
    criteria = "; and for ".join(f"{listed(n, EVERY)} ({scale})" for scale, n in by_scale.items())
    depth = round(
        fmean(section["ratings_per_output"] for section in report["criteria"].values()), 1
    )
    return (
        f"The outputs of {counted(len(report['systems']), 'system')} on "
        f"{counted(report['items'], 'item')} were rated for {criteria}. In all, "
        f"{counted(report['raters'], 'rater')} gave {counted(report['ratings'], 'rating')}, on "
        f"average {depth:g} for each output and criterion."
    )


def _family(report: Report) -> str:
    criterion, system = (report["settings"][f"primary_{role}"] for role in ("criterion", "system"))
    pairs = f"the comparisons of {system} with each other system" if system else "all pairs"
    where = f"on {criterion}" if criterion else "within each criterion"
    family = f"P-values were adjusted by Holm's method over {pairs} {where}, and judged at 0.05."
    if not criterion and not system:
        return family
    others = "Other comparisons are exploratory, and adjusted over all pairs of their criterion."
    return " ".join(filter(None, [family, report["protocol"].get("plan"), others]))


def _agreement(report: Report) -> str:
    alphas = [
        f"{number(section['alpha']['ordinal'])} for {name}"
        for name, section in report["criteria"].items()
        if section["alpha"]["ordinal"] is not None
    ]
    if not alphas:
        return "Agreement between raters could not be measured."
    return f"Agreement (Krippendorff's alpha, ordinal) was {listed(alphas, EVERY)}."
