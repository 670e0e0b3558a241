import random
import secrets
import uuid
from functools import cached_property
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.validators import MaxLengthValidator, MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models import Q
from django.utils import timezone

from metaeval.studies import defaults, options
from metaeval.studies.columns import OptionsField
from metaeval.studies.criteria import Criterion, load_criteria


def new_key() -> str:
    return secrets.token_hex(10)


def new_code() -> str:
    return options.new_code()  # the first migration names this function


def new_draw() -> float:
    return random.random()


def between(lowest: int, highest: int) -> list[MinValueValidator | MaxValueValidator]:
    return [MinValueValidator(lowest), MaxValueValidator(highest)]


class StudyState(models.TextChoices):
    DRAFT = "draft"
    OPEN = "open"
    PAUSED = "paused"
    CLOSED = "closed"


class Layout(models.TextChoices):
    GRID = "grid", "All of an item's outputs and criteria on one screen"
    OUTPUT = "output", "One output a screen"
    CRITERION = "criterion", "One criterion a screen"


class Study(models.Model):
    name = models.CharField(max_length=100, unique=True, help_text="Raters never see it.")
    key = models.CharField(max_length=40, unique=True, default=new_key)  # in the raters' link
    state = models.CharField(max_length=20, choices=StudyState, default=StudyState.DRAFT)
    raters_per_item = models.PositiveIntegerField(
        default=5, validators=between(1, 1000), help_text="Each item gets exactly this many."
    )
    items_per_rater = models.PositiveIntegerField(
        default=10, validators=between(1, 1_000_000), help_text="The most that one person rates."
    )
    lease_minutes = models.PositiveIntegerField(
        "minutes to hold an item",
        default=30,
        validators=between(1, 10_080),
        help_text="After this, an unanswered item can go to someone else.",
    )

    title = models.CharField(max_length=200, default=defaults.TITLE)
    consent = models.TextField(default=defaults.CONSENT, validators=[MaxLengthValidator(50_000)])
    instructions = models.TextField(
        default=defaults.INSTRUCTIONS, validators=[MaxLengthValidator(50_000)]
    )
    layout = models.CharField(max_length=20, choices=Layout, default=Layout.GRID)
    criteria = models.JSONField(default=defaults.metaphor_criteria)

    primary_criterion = models.CharField(max_length=60, blank=True, default="")
    primary_system = models.TextField(blank=True, default="")  # tested against the rest
    p_values_seen_at = models.DateTimeField(null=True, blank=True)  # while it was collecting

    recruitment: options.Recruitment = OptionsField(options.Recruitment)  # type: ignore[assignment]
    quality: options.Quality = OptionsField(options.Quality)  # type: ignore[assignment]
    exclusion: options.ExclusionRules = OptionsField(options.ExclusionRules)  # type: ignore[assignment]
    pay: options.Pay = OptionsField(options.Pay)  # type: ignore[assignment]
    # How many checks each rater gets, kept here to spare raters a query.
    check_count = models.PositiveIntegerField(default=0)
    revision = models.PositiveIntegerField(default=0)  # rises when answers leave or come back

    simulated = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-id"]

    @cached_property
    def scales(self) -> list[Criterion]:
        return load_criteria(self.criteria)

    @property
    def raters_path(self) -> str:
        return f"/r/{self.key}/"  # `reverse` would make every command load all the views

    @property
    def token_path(self) -> Path:
        """Of its Prolific token, which no dump of the database should hold."""
        return settings.HOME / "prolific-tokens" / self.key


def upload_path(upload: "Upload", filename: str) -> str:
    return f"uploads/{uuid.uuid4().hex}"


class Upload(models.Model):
    """A file that waits to be imported, into `study` or into a new study."""

    file = models.FileField(upload_to=upload_path)
    name = models.TextField()
    study = models.ForeignKey(Study, models.CASCADE, null=True)
    created_at = models.DateTimeField(default=timezone.now)


class Batch(models.Model):
    """The items of one import, and what the import noticed."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="batches")
    # Unique, so that a repeated job or a double click cannot import a file twice.
    upload = models.OneToOneField(Upload, models.SET_NULL, null=True)
    filename = models.TextField()
    item_count = models.PositiveIntegerField()
    systems = models.JSONField()
    notes = models.JSONField()
    giveaways = models.JSONField()  # differences of form between systems, in words
    fixes = models.JSONField()  # the names of what evens them out
    keep_form = models.BooleanField()
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]


class Item(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="items", db_index=False)
    batch = models.ForeignKey(Batch, models.CASCADE, related_name="items")
    key = models.CharField(max_length=200)
    language = models.CharField(max_length=20)
    prompt = models.TextField(blank=True)
    verb = models.TextField(blank=True)
    verb_forms = models.JSONField(default=list)  # the words to highlight, case-folded
    outputs = models.JSONField()  # system -> text as imported
    evened = models.JSONField(default=dict)  # system -> text in the common form, where it differs
    keep_form = models.BooleanField(default=False)  # the batch's, copied to spare raters a join

    answers = models.PositiveIntegerField(default=0)
    taken = models.PositiveIntegerField(default=0)  # answers plus held tasks
    draw = models.FloatField(default=new_draw)  # breaks ties between equally taken items

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "key"], name="one_item_a_key")]
        indexes = [models.Index(fields=["study", "taken", "draw"], name="next_item")]

    @cached_property
    def shown(self) -> dict[str, str]:
        """Each system's text as raters see it."""
        texts = self.outputs if self.keep_form else self.outputs | self.evened
        return dict(sorted(texts.items()))


class ControlKind(models.TextChoices):
    PRACTICE = "practice"
    QUALIFICATION = "qualification"
    INSTRUCTION = "instruction"  # an attention check that says which score to give
    NONSENSE = "nonsense"  # an attention check that nobody who reads it agrees with
    GOLD = "gold"


TRAINING = (ControlKind.PRACTICE, ControlKind.QUALIFICATION)
ATTENTION = (ControlKind.INSTRUCTION, ControlKind.NONSENSE)


class Control(models.Model):
    """An item with known answers. It is never part of the results."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="controls")
    kind = models.CharField(max_length=20, choices=ControlKind)
    key = models.CharField(max_length=200)
    prompt = models.TextField(blank=True)
    verb = models.TextField(blank=True)
    verb_forms = models.JSONField(default=list)
    # Each has `text`, `feedback` and `accepted`: criterion -> [lowest, highest].
    texts = models.JSONField()

    class Meta:
        ordering = ["id"]


class Outcome(models.TextChoices):
    """Why a rater's work ended early."""

    SCREENED_OUT = "screened out"
    UNQUALIFIED = "unqualified"
    WITHDRAWN = "withdrawn"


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
    def awaits_approval(self) -> bool:
        return self.platform_status == Submission.AWAITING_REVIEW and not self.approval_sent_at


class TaskState(models.TextChoices):
    HELD = "held"
    RELEASED = "released"  # its lease ran out and its place went back; it can still be answered
    ANSWERED = "answered"


class Task(models.Model):
    """One item, or else one control, in the hands of one rater, and their answer."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="tasks", db_index=False)
    rater = models.ForeignKey(Rater, models.CASCADE, related_name="tasks", db_index=False)
    item = models.ForeignKey(Item, models.CASCADE, related_name="tasks", db_index=False, null=True)
    control = models.ForeignKey(
        Control, models.CASCADE, related_name="tasks", db_index=False, null=True
    )
    state = models.CharField(max_length=20, choices=TaskState, default=TaskState.HELD)
    rows = models.JSONField()  # in the order shown; each row lists the systems that share its text
    scores = models.JSONField(default=list)  # [row][criterion]; null if to come or not judged
    score_count = models.PositiveIntegerField(default=0)  # cells answered, a screen after another
    unjudged = models.PositiveIntegerField(default=0)  # those of them that say "cannot judge"
    comment = models.TextField(blank=True, default="")
    misses = models.PositiveIntegerField(default=0)  # tries at a control that failed
    # The item's first answer has arrival 1. Places number the same answers without those of
    # excluded raters, and an answer counts if its place is within raters_per_item.
    # An answer that is sent while the study is closed has neither until it reopens.
    arrival = models.PositiveIntegerField(null=True)
    place = models.PositiveIntegerField(null=True)
    started_at = models.DateTimeField(default=timezone.now)
    held_until = models.DateTimeField()
    answered_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["rater", "item"], name="one_task_a_rater_and_item"),
            models.UniqueConstraint(
                fields=["control", "rater"],
                condition=Q(control__isnull=False),
                name="one_task_a_rater_and_control",
            ),
            models.UniqueConstraint(fields=["item", "place"], name="one_answer_a_place"),
            models.UniqueConstraint(
                fields=["rater"], condition=Q(state="held"), name="one_held_task_a_rater"
            ),
        ]
        indexes = [models.Index(fields=["study", "state"], name="tasks_by_state")]

    @property
    def kind(self) -> str:
        """That of its control; empty for an item."""
        return self.control.kind if self.control_id and self.control else ""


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


class Invitation(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="invitations", db_index=False)
    participant = models.CharField(max_length=200)
    folded_id = models.TextField()
    key = models.CharField(max_length=40, unique=True, default=new_key)

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(fields=["study", "folded_id"], name="one_invitation_an_id")
        ]


class Assessment(models.Model):
    """What the last look at a study's ratings found."""

    study = models.OneToOneField(Study, models.CASCADE)
    revision = models.PositiveIntegerField()  # the study's, then
    made_at = models.DateTimeField()
    alphas = models.JSONField()  # by criterion, where enough outputs have two ratings
    raters = models.JSONField()  # by the rater's primary key: their figures and flags


class ProlificStudy(models.Model):
    """A study's twin on Prolific."""

    study = models.OneToOneField(Study, models.CASCADE)
    remote_id = models.CharField(max_length=64, blank=True)
    status = models.CharField(max_length=40, blank=True)
    places = models.PositiveIntegerField(default=0)
    # Rises before each confirmed request, so that one confirmation sends one request.
    requests_sent = models.PositiveIntegerField(default=0)
    statuses = models.JSONField(default=dict)  # how many submissions have each
    strangers = models.PositiveIntegerField(default=0)  # await review, but have no rater here
    tried_at = models.DateTimeField(null=True)
    synced_at = models.DateTimeField(null=True)
    error = models.TextField(blank=True)
