"""Raters, and what was found and decided about them."""

from typing import Any

from django.db import models
from django.utils import timezone

from metaeval.studies import options
from metaeval.studies.models.studies import Study


def new_code() -> str:
    return options.new_code()  # the first migration names this function


class Outcome(models.TextChoices):
    """Why a rater's work ended early."""

    SCREENED_OUT = "screened out"
    UNQUALIFIED = "unqualified"


class Withdrawal(models.TextChoices):
    """A link proves little about who holds it, so only a researcher's word deletes answers."""

    PENDING = "pending"  # the answers are set aside
    CONFIRMED = "confirmed"  # they are deleted


class Submission(models.TextChoices):
    """What a platform says of a rater's work. Any other status is stored, and changes nothing."""

    RESERVED = "RESERVED"
    ACTIVE = "ACTIVE"
    AWAITING_REVIEW = "AWAITING REVIEW"
    APPROVED = "APPROVED"
    PARTIALLY_APPROVED = "PARTIALLY APPROVED"
    SCREENED_OUT = "SCREENED OUT"
    REJECTED = "REJECTED"
    RETURNED = "RETURNED"
    TIMED_OUT = "TIMED OUT"
    NOT_LISTED = "NOT LISTED"


IN_PROGRESS = (Submission.RESERVED, Submission.ACTIVE)
ENDED = (Submission.REJECTED, Submission.RETURNED, Submission.TIMED_OUT, Submission.NOT_LISTED)


class Rater(models.Model):
    """Exists from the moment of consent."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="raters", db_index=False)
    participant = models.CharField(max_length=200)
    folded_id = models.TextField()  # `Anna` and `anna` are one person
    code = models.CharField(max_length=20, default=new_code)
    answers = models.PositiveIntegerField(default=0)
    consented_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True)  # when the code was first shown
    outcome = models.CharField(max_length=20, choices=Outcome, blank=True, default="")
    withdrawal = models.CharField(max_length=20, choices=Withdrawal, blank=True, default="")
    excluded = models.BooleanField(default=False)
    background = models.JSONField(default=dict)  # question -> answer
    checks = models.PositiveIntegerField(default=0)  # answered, whether passed or not
    seconds = models.FloatField(default=0)  # of active time
    seen_at = models.DateTimeField(default=timezone.now)  # when `seconds` last grew

    platform = models.CharField(max_length=20, default="link")  # the study's, when they came
    submission = models.CharField(max_length=200, blank=True, default="")  # or MTurk's assignment
    platform_status = models.CharField(max_length=40, blank=True, default="")
    approval_sent_at = models.DateTimeField(null=True)
    pay_held = models.BooleanField(default=False)
    bonus_paid_cents = models.PositiveBigIntegerField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["study", "folded_id"], name="one_rater_an_id")
        ]

    def save(self, **how: Any) -> None:
        self.folded_id = self.participant.casefold()
        super().save(**how)

    @property
    def dropped_out(self) -> bool:
        """Someone who finished and only failed to click in time has done the work."""
        if self.platform_status == Submission.TIMED_OUT:
            return not self.finished_at
        return self.platform_status in (Submission.RETURNED, Submission.NOT_LISTED)

    @property
    def awaits_approval(self) -> bool:
        return self.platform_status == Submission.AWAITING_REVIEW and not self.approval_sent_at


class Decision(models.Model):
    """The log of what was decided about raters and their pay."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="decisions")
    rater = models.ForeignKey(Rater, models.CASCADE, related_name="decisions", null=True)
    action = models.CharField(max_length=40)
    reason = models.TextField(blank=True)
    by = models.TextField()
    made_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-id"]


class Assessment(models.Model):
    """What the last look at a study's ratings found."""

    study = models.OneToOneField(Study, models.CASCADE)
    revision = models.PositiveIntegerField()  # the study's, then
    made_at = models.DateTimeField()
    alphas = models.JSONField()  # by criterion, where enough outputs have two ratings
    raters = models.JSONField()  # by the rater's primary key: their figures and flags
