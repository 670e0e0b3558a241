"""How a study was run, as plain facts for a report. None of them names a rater."""

from dataclasses import dataclass, field

from metaeval.studies.models import Study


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
    return Facts(
        consented=study.raters.count(), excluded=study.raters.filter(excluded=True).count()
    )
