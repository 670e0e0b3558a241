"""Who is owed what. Work is paid whether or not it counts in the results."""

from collections import Counter
from dataclasses import dataclass
from datetime import timedelta
from decimal import ROUND_CEILING, Decimal
from enum import StrEnum
from statistics import median

from django.utils import timezone
from django.utils.crypto import salted_hmac

from metaeval.errors import InputError
from metaeval.studies.locking import locked_study
from metaeval.studies.models import ENDED, Rater, Study, StudyState, Submission
from metaeval.studies.options import CENT
from metaeval.studies.progress import answers_missing, raters_to_finish

NOTHING = Decimal("0.00")


class Standing(StrEnum):
    PAY = "pay"
    PART = "part"  # they did not finish, and are owed a bonus for what they did
    PAID = "paid"  # the platform has paid the reward; a bonus may still be due
    REVIEW = "review"
    HELD = "held"
    WORKING = "working"
    NONE = "none"


@dataclass(frozen=True)
class PayLine:
    rater: Rater
    standing: Standing
    reward: Decimal
    bonus: Decimal
    note: str

    @property
    def total(self) -> Decimal:
        return self.reward + self.bonus

    @property
    def bonus_due(self) -> Decimal:
        if self.standing not in (Standing.PAY, Standing.PART, Standing.PAID):
            return NOTHING
        return max(NOTHING, self.bonus - self.rater.bonus_paid_cents * CENT)


@dataclass(frozen=True)
class PayList:
    lines: list[PayLine]
    currency: str
    median_minutes: float | None  # of those who finished
    hourly_rate: Decimal | None  # at that time, before the top-up
    minimum_hourly: Decimal | None
    top_up: Decimal  # for each who finished, to reach the minimum
    cost_so_far: Decimal  # with the fee, and with lines that are held or to review
    cost_to_finish: Decimal
    raters_to_finish: int

    @property
    def bonuses_due(self) -> Decimal:
        return sum((line.bonus_due for line in self.lines), NOTHING)

    @property
    def confirmation(self) -> str:
        """Names this very list of bonuses."""
        due = [(line.rater.pk, line.bonus, line.bonus_due) for line in self.lines if line.bonus_due]
        return salted_hmac("bonuses", repr(due)).hexdigest()[:20]


def pay_list(study: Study) -> PayList:
    pay, raters = study.pay, list(study.raters.defer("background", "consented_at").order_by("pk"))
    finished = [rater for rater in raters if rater.finished_at]
    seconds = round(median(rater.seconds for rater in finished)) if finished else 0
    rate, top_up = None, NOTHING
    if seconds and pay.is_set:
        earned = median(pay.reward + pay.per_item * rater.answers for rater in finished)
        rate = (earned * 3600 / seconds).quantize(CENT)
        top_up = max(NOTHING, _rounded_up((pay.hourly_floor or NOTHING) * seconds / 3600 - earned))
    holders = Counter(rater.submission for rater in raters if rater.submission)
    lines = [_line(study, rater, top_up, holders[rater.submission] > 1) for rater in raters]
    more = raters_to_finish(study)
    to_finish = more * (pay.reward + top_up) + answers_missing(study) * pay.per_item
    with_fee = 1 + pay.fee_percent / 100
    return PayList(
        lines,
        pay.currency,
        median_minutes=seconds / 60 if finished else None,
        hourly_rate=rate,
        minimum_hourly=pay.hourly_floor,
        top_up=top_up,
        cost_so_far=_rounded_up(sum(line.total for line in lines) * with_fee),
        cost_to_finish=_rounded_up(to_finish * with_fee),
        raters_to_finish=more,
    )


def mark_bonuses_paid(study: Study, confirmation: str, *, by: str) -> Decimal:
    """Later lists leave these out, so that nobody pays them twice."""
    with locked_study(study.key) as study:
        owed = pay_list(study)
        amount, due = owed.bonuses_due, [line for line in owed.lines if line.bonus_due]
        if confirmation != owed.confirmation:
            raise InputError(
                "The bonuses have changed since you took the list, so none was marked. "
                "Compare a new list with what you paid."
            )
        for line in due:
            line.rater.bonus_paid_cents = int(line.bonus * 100)
        Rater.objects.bulk_update([line.rater for line in due], ["bonus_paid_cents"], 200)
        if due:
            reason = f"{amount} {owed.currency} in {len(due):,} bonuses."
            study.decisions.create(action="marked bonuses as paid", reason=reason, by=by)
    return amount


def _line(study: Study, rater: Rater, top_up: Decimal, shares_submission: bool) -> PayLine:
    reward, bonus = _amounts(study, rater, top_up)
    standing, note = _standing(study, rater, shares_submission)
    if standing is Standing.PART and not bonus:
        standing = Standing.NONE
    platform = study.recruitment.platform
    if (
        standing in (Standing.PAY, Standing.PART)
        and platform.is_crowd
        and rater.platform != platform
    ):
        standing, note = Standing.REVIEW, "They came before this platform was set."
    if (ahead := rater.bonus_paid_cents * CENT - bonus) > 0:  # as when one who had left finishes
        note = f"{note} They have already had {ahead} more than this bonus.".strip()
    return PayLine(rater, standing, reward, bonus, note)


def _amounts(study: Study, rater: Rater, top_up: Decimal) -> tuple[Decimal, Decimal]:
    """The reward, and the bonus."""
    pay, status = study.pay, rater.platform_status
    for_items = pay.per_item * rater.answers
    if status == Submission.REJECTED:
        return NOTHING, NOTHING
    if rater.finished_at:
        return pay.reward, for_items + top_up
    if status == Submission.APPROVED:
        return pay.reward, for_items
    if status == Submission.NOT_LISTED:
        return NOTHING, NOTHING
    if rater.outcome:
        return NOTHING, NOTHING if status == Submission.SCREENED_OUT else pay.screened_out
    share = min(pay.reward, pay.reward * rater.answers / study.items_per_rater)
    return NOTHING, for_items + _rounded_up(share)


def _standing(study: Study, rater: Rater, shares_submission: bool) -> tuple[Standing, str]:
    status = rater.platform_status
    if rater.pay_held:
        return Standing.HELD, "A researcher is holding their pay."
    if status in (Submission.APPROVED, Submission.SCREENED_OUT):
        return Standing.PAID, ""
    if shares_submission and status in ("", Submission.NOT_LISTED):
        return Standing.REVIEW, "Another worker had the same assignment."
    if status == Submission.PARTIALLY_APPROVED:
        return Standing.REVIEW, "The platform has paid a part."
    if status == Submission.REJECTED:
        return Standing.NONE, "Rejected on the platform."
    if rater.finished_at and status in ENDED:
        return Standing.REVIEW, f"They finished, but their submission is {status.lower()}."
    if rater.finished_at:
        return Standing.PAY, "Approval was sent." if rater.approval_sent_at else ""
    if status == Submission.AWAITING_REVIEW and not rater.outcome:
        return Standing.REVIEW, "They submitted without finishing."
    if rater.outcome or rater.withdrawal or status in ENDED:
        why = rater.outcome or ("withdrawn" if rater.withdrawal else status)
        return Standing.PART, f"{why.capitalize()}."
    is_recent = timezone.now() - rater.seen_at < timedelta(minutes=study.lease_minutes)
    if study.state != StudyState.CLOSED and (is_recent or status):
        return Standing.WORKING, ""
    return Standing.PART, "They left without finishing."


def _rounded_up(amount: Decimal) -> Decimal:
    return amount.quantize(CENT, ROUND_CEILING)
