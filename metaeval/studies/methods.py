"""How a study was run, as plain facts for a report. None of them names a rater."""

from collections import Counter
from dataclasses import dataclass, field, replace

from metaeval.studies.answers import counted_tasks
from metaeval.studies.membership import BY_PLATFORM, BY_RULE
from metaeval.studies.models import ControlKind, Outcome, Study
from metaeval.studies.options import Platform
from metaeval.studies.pay import pay_list
from metaeval.studies.quality.controls import checks_each
from metaeval.studies.quality.rules import describe_rules


@dataclass(frozen=True)
class BackgroundQuestion:
    text: str
    choices: list[str]  # empty for free text
    accepted: list[str]  # empty if it screens nobody out
    answers: dict[str, int]  # how many raters whose answers count gave each choice


@dataclass(frozen=True)
class Facts:
    """Money is in whole units of `currency`. None means unknown."""

    platform: str | None = None  # "Prolific" or "Mechanical Turk"
    recruitment: str = "link"  # link, invitation, prolific, mturk or other
    questions: list[BackgroundQuestion] = field(default_factory=list)
    practice_items: int = 0
    qualification_items: int = 0  # each must be passed within two tries
    attention_checks: int = 0  # that each rater gets
    gold_items: int = 0  # that each rater gets
    cannot_judge: bool = False  # whether raters could say so
    exclusion_rules: list[str] = field(default_factory=list)  # each completes "raters who ..."

    consented: int = 0
    screened_out: int = 0
    unqualified: int = 0
    withdrawn: int = 0
    erased: int = 0
    excluded: int = 0  # in all; the next three are its parts
    excluded_by_rule: int = 0
    excluded_by_platform: int = 0  # returned, timed out or unknown there
    excluded_by_hand: int = 0

    currency: str | None = None
    reward: float | None = None  # for each rater who finishes
    pay_per_item: float | None = None
    top_up: float | None = None  # owed to each of them, to reach the minimum hourly rate
    median_minutes: float | None = None  # active time of raters who finished
    hourly_rate: float | None = None  # at the median time, before any top-up
    minimum_hourly_rate: float | None = None


def facts_of(study: Study) -> Facts:
    platform, pay, owed = study.recruitment.platform, study.pay, pay_list(study)
    kinds = Counter(study.controls.values_list("kind", flat=True))
    outcomes = Counter(line.rater.outcome for line in owed.lines)
    attention, gold = checks_each(study)
    exclusions = study.decisions.filter(action="excluded", rater__excluded=True).order_by("pk")
    excluders = Counter(dict(exclusions.values_list("rater", "by")).values())  # each one's last
    excluded = sum(line.rater.excluded for line in owed.lines)
    facts = Facts(
        platform=platform.label if platform in (Platform.PROLIFIC, Platform.MTURK) else None,
        recruitment=platform.value,
        questions=_questions(study),
        practice_items=kinds[ControlKind.PRACTICE],
        qualification_items=kinds[ControlKind.QUALIFICATION],
        attention_checks=attention,
        gold_items=gold,
        cannot_judge=study.quality.cannot_judge,
        exclusion_rules=describe_rules(study),
        consented=len(owed.lines),
        screened_out=outcomes[Outcome.SCREENED_OUT],
        unqualified=outcomes[Outcome.UNQUALIFIED],
        withdrawn=sum(bool(line.rater.withdrawal) for line in owed.lines),
        erased=study.decisions.filter(action="erased a rater").count(),
        excluded=excluded,
        excluded_by_rule=excluders[BY_RULE],
        excluded_by_platform=excluders[BY_PLATFORM],
        excluded_by_hand=excluded - excluders[BY_RULE] - excluders[BY_PLATFORM],
        median_minutes=None if study.simulated else owed.median_minutes,
    )
    if not pay.is_set:
        return facts
    return replace(
        facts,
        currency=pay.currency,
        reward=float(pay.reward),
        pay_per_item=float(pay.per_item),
        top_up=float(owed.top_up),
        hourly_rate=None if owed.hourly_rate is None else float(owed.hourly_rate),
        minimum_hourly_rate=None if owed.minimum_hourly is None else float(owed.minimum_hourly),
    )


def _questions(study: Study) -> list[BackgroundQuestion]:
    counted = study.raters.filter(pk__in=counted_tasks(study).values("rater"))
    backgrounds = (
        list(counted.values_list("background", flat=True)) if study.quality.questions else []
    )
    questions = []
    for question in study.quality.questions:
        given = Counter(background.get(question.text) for background in backgrounds)
        answers = {choice: given[choice] for choice in question.choices}
        questions.append(
            BackgroundQuestion(question.text, question.choices, question.accepted, answers)
        )
    return questions
