"""The tables about a study's raters. Each yields its header first, if it has one."""

from collections.abc import Callable, Iterator, Sequence

from metaeval.studies.models import Study, TaskState
from metaeval.studies.pay import pay_list
from metaeval.studies.platforms import platform_of
from metaeval.studies.quality.control_tables import control_rows
from metaeval.studies.quality.findings import work_of

Rows = Iterator[Sequence[object]]


def _raters(study: Study) -> Rows:
    yield (
        *("rater", "code", "items_answered", "consented_at", "finished_at", "state", "excluded"),
        *("active_seconds", "attention_checks", "failed_attention", "gold_items", "failed_gold"),
        *("sameness", "agreement", "flags"),
    )
    for work in work_of(study, study.raters.order_by("pk")):
        rater, checks = work.rater, work.checks
        yield (
            *(rater.participant, work.code, rater.answers, rater.consented_at, rater.finished_at),
            *(work.state, int(rater.excluded), round(rater.seconds)),
            *(checks.attention, checks.failed_attention, checks.gold, checks.failed_gold),
            *(figure and round(figure, 3) for figure in (work.sameness, work.agreement)),
            " ".join(work.flags.values()),
        )


def _comments(study: Study) -> Rows:
    yield ("item", "rater", "comment")
    commented = study.tasks.exclude(comment="").exclude(state=TaskState.WITHDRAWN).order_by("pk")
    fields = ("item__key", "control__key", "rater__participant", "comment")
    for item, control, rater, comment in commented.values_list(*fields):
        yield (item or control, rater, comment)


def _background(study: Study) -> Rows:
    questions = [question.text for question in study.quality.questions]
    yield ("rater", "outcome", *questions)
    for rater in study.raters.filter(withdrawal="").order_by("pk"):
        if rater.background:
            yield (rater.participant, rater.outcome, *map(rater.background.get, questions))


def _decisions(study: Study) -> Rows:
    yield ("made_at", "action", "rater", "by", "reason")
    log = study.decisions.order_by("pk")
    yield from log.values_list("made_at", "action", "rater__participant", "by", "reason")


def _pay(study: Study) -> Rows:
    yield (
        *("rater", "submission", "code", "platform_status", "items_answered", "minutes"),
        *("standing", "reward", "bonus", "total", "bonus_due", "currency", "note"),
    )
    for line in pay_list(study).lines:
        rater = line.rater
        code = platform_of(rater.platform).code(study, rater) if rater.finished_at else ""
        yield (
            *(rater.participant, rater.submission, code, rater.platform_status),
            *(rater.answers, round(rater.seconds / 60, 1), line.standing),
            *(line.reward, line.bonus, line.total, line.bonus_due, study.pay.currency, line.note),
        )


def _bonuses(study: Study) -> Rows:
    """Lines such as `id,1.50`, in whole units of the currency: Prolific reads 150 as 150.00."""
    for line in pay_list(study).lines:
        if line.bonus_due:
            yield (line.rater.participant, line.bonus_due)


TABLES: dict[str, Callable[[Study], Rows]] = {
    "raters": _raters,
    "comments": _comments,
    "background": _background,
    "checks": control_rows,
    "decisions": _decisions,
    "pay": _pay,
    "bonuses": _bonuses,
}
