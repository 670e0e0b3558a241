"""How a study was run here, as sentences for the methods paragraph and the datasheet."""

from metaeval.reports.wording import counted, listed
from metaeval.studies.methods import Facts, facts_of
from metaeval.studies.models import Layout, Study

SCREENS = {
    Layout.GRID: "all of an item's outputs on one screen",
    Layout.OUTPUT: "one output at a time",
    Layout.CRITERION: "all of an item's outputs together, one criterion at a time",
}
RECRUITED = {"link": "through an open link", "invitation": "by personal invitation"}


def protocol_of(study: Study) -> dict[str, str]:
    """By topic. A topic is absent where the study does not know it."""
    facts, batches = facts_of(study), list(study.batches.all())
    languages = study.items.values_list("language", flat=True).distinct().order_by("language")
    evened = any(batch.fixes and not batch.keep_form for batch in batches)
    planned = study.primary_criterion or study.primary_system
    sentences = {
        "languages": ", ".join(languages),
        "selection": " ".join(n for b in batches for n in b.notes if n.startswith("Drew ")),
        "plan": "That family was fixed before the study opened." if planned else "",
        "collection": "Web forms served by metaeval.",
        "interface": (
            f"Raters saw {SCREENS[Layout(study.layout)]}, in random order and without the systems' "
            f"names, and each rated up to {counted(study.items_per_rater, 'item')}. Identical "
            "outputs were shown once."
            + (" Differences of form that could reveal a system were evened out." * evened)
            + (
                " Raters could say that they cannot judge, which is missing data."
                * facts.cannot_judge
            )
        ),
        "instrument": "Multiple choice: a row of radio buttons.",
        "judgement": "Subjective.",
        "mode": "Absolute." if study.layout == Layout.OUTPUT else "Relative: shown side by side.",
        "timing": (
            f"No time limit, and raters could come back. After {study.lease_minutes} minutes an "
            "unanswered item could go to someone else."
        ),
        "instructions": f"The instructions read: “{study.instructions}”",
    }
    if not study.simulated:
        sentences |= {
            "recruitment": _recruitment(facts),
            "screening": _screening(facts),
            "background": _background(facts),
            "training": _training(facts),
            "checks": _checks(facts),
            "exclusions": _exclusions(facts),
            "pay": _pay(facts),
            "place": "Online, at a place of their own choosing." if facts.platform else "",
            "consent": f"Raters agreed to this before they began: “{study.consent}”",
        }
    return {topic: sentence for topic, sentence in sentences.items() if sentence}


def _recruitment(facts: Facts) -> str:
    way = f"on {facts.platform}" if facts.platform else RECRUITED.get(facts.recruitment)
    return f"Raters were recruited {way or 'on a crowd platform'} and gave their consent."


def _screening(facts: Facts) -> str:
    rules = [f"“{q.text}” with {' or '.join(q.accepted)}" for q in facts.questions if q.accepted]
    if not rules:
        return ""
    return f"They had to answer {listed(rules, 100)}, which screened out {facts.screened_out}."


def _background(facts: Facts) -> str:
    return " ".join(
        f"“{question.text}”: {', '.join(f'{c} ({n})' for c, n in question.answers.items())}."
        for question in facts.questions
        if question.choices and question.answers  # free text may tell who someone is
    )


def _training(facts: Facts) -> str:
    steps = []
    if facts.practice_items:
        steps.append(f"practised on {counted(facts.practice_items, 'item')} with feedback")
    if facts.qualification_items:
        items = counted(facts.qualification_items, "qualification item")
        steps.append(f"had to pass {items}, which {facts.unqualified} failed")
    return f"They first {listed(steps)}." if steps else ""


def _checks(facts: Facts) -> str:
    kinds = {"attention check": facts.attention_checks, "gold item": facts.gold_items}
    mixed_in = [counted(number, kind) for kind, number in kinds.items() if number]
    return f"Each rater also got {listed(mixed_in)}, left out of the results." if mixed_in else ""


def _exclusions(facts: Facts) -> str:
    causes = {
        "by rule": facts.excluded_by_rule,
        "for their status on the platform": facts.excluded_by_platform,
        "by the researchers' decision": facts.excluded_by_hand,
    }
    parts = listed(f"{number} {cause}" for cause, number in causes.items() if number)
    sentences = []
    if facts.exclusion_rules:
        sentences.append(
            f"The rule was to exclude raters who {' or '.join(facts.exclusion_rules)}."
        )
    if facts.excluded:
        share = f"{facts.excluded:,} of {counted(facts.consented, 'rater')}"
        sentences.append(f"We excluded {share}{f' ({parts})' if parts else ''}.")
    else:
        sentences.append("No rater was excluded.")
    if facts.withdrawn:
        sentences.append(f"{counted(facts.withdrawn, 'rater')} withdrew.")
    if facts.erased:
        sentences.append(f"The data of {counted(facts.erased, 'rater')} was erased.")
    return " ".join(sentences)


def _pay(facts: Facts) -> str:
    def money(amount: float) -> str:
        return f"{amount:.2f} {facts.currency or ''}".strip()

    rates = {"for finishing": facts.reward, "an item": facts.pay_per_item}
    paid = listed(f"{money(amount)} {unit}" for unit, amount in rates.items() if amount)
    if not paid:
        return ""
    hourly = ""
    if facts.hourly_rate and facts.median_minutes:
        hourly = (
            f", or {money(facts.hourly_rate)} an hour at the median time of "
            f"{facts.median_minutes:.1f} minutes"
        )
    top_up = f" A top-up of {money(facts.top_up)} each was due." if facts.top_up else ""
    return f"Pay was {paid}{hourly}.{top_up}"
