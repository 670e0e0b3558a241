"""Requests that spend money on Prolific. Each is shown, then confirmed, then sent once."""

from contextlib import suppress
from dataclasses import dataclass, field

from django.utils import timezone
from django.utils.crypto import salted_hmac

from metaeval.errors import InputError
from metaeval.studies.editing import check_launch, update_study
from metaeval.studies.models import ProlificStudy, Study, StudyState
from metaeval.studies.pay import Standing, pay_list
from metaeval.studies.platforms.prolific_client import Client, ProlificError
from metaeval.studies.prolific.connection import (
    check_twin,
    claim_request,
    places_needed,
)
from metaeval.studies.prolific.syncing import sync

ACTIONS = ("publish", "add-places", "approve")
TRANSITIONS = {"UNPUBLISHED": "PUBLISH", "PAUSED": "START"}


@dataclass
class Offer:
    action: str
    summary: str
    twin: ProlificStudy
    places: int = 0
    submissions: list[str] = field(default_factory=list)

    @property
    def confirmation(self) -> str:
        """Holds for this very request, and only until another is sent."""
        request = (self.twin.pk, self.twin.requests_sent, self.summary, self.submissions)
        return salted_hmac("Prolific request", repr(request)).hexdigest()[:20]


def make_offer(study: Study, action: str, places: int | None = None) -> Offer:
    """What the action would do, by Prolific's present figures. It sends nothing that costs."""
    if action not in ACTIONS:
        raise InputError(f"'{action}' is none of {', '.join(ACTIONS)}.")
    twin = sync(study)
    if action == "approve":
        return _approval(twin)
    if action == "add-places":
        places = places or places_needed(study)
        if not places:
            raise InputError("The places on Prolific suffice. Name a number to add more anyway.")
        summary = f"Add {places:,} to the {twin.places:,} places on Prolific, {_cost(twin, places)}"
        return Offer(action, summary, twin, places)
    if twin.status not in TRANSITIONS:
        raise InputError(
            f"The study is {twin.status.lower()} on Prolific, so it cannot be started."
        )
    check_twin(study, Client(twin).study())
    check_launch(study)
    summary = f"Open the study, and offer its {twin.places:,} places on Prolific, "
    return Offer(action, summary + _cost(twin, twin.places), twin)


def confirm(
    study: Study, action: str, confirmation: str, *, by: str, places: int | None = None
) -> Offer:
    offer = make_offer(study, action, places)
    if confirmation != offer.confirmation:
        raise InputError("Things have changed since you looked, so nothing was sent. Look again.")
    client = Client(offer.twin)
    claim_request(offer.twin)
    if action == "publish":
        update_study(study, state=StudyState.OPEN)
    # Both are stored first, so that a crash cannot hide a request that went out.
    record = study.decisions.create(action=f"Prolific: {action}", reason=offer.summary, by=by)
    approved = study.raters.filter(submission__in=offer.submissions)
    approved.update(approval_sent_at=timezone.now())
    try:
        _send(offer, client)
    except ProlificError as error:
        outcome = "Nothing was spent."
        if error.was_refused:
            approved.update(approval_sent_at=None)
        else:
            outcome = "It may have gone through, and is not sent again. Look on Prolific first."
        record.reason += f" {error} {outcome}"
        record.save()
        raise InputError(f"{error} {outcome}") from None
    with suppress(ProlificError):  # the next sync will tell
        sync(study)
    return offer


def _send(offer: Offer, client: Client) -> None:
    if offer.action == "approve":
        client.approve(offer.submissions)
    elif offer.action == "add-places":
        client.set_places(offer.twin.places + offer.places)
    else:
        client.transition(TRANSITIONS[offer.twin.status])


def _approval(twin: ProlificStudy) -> Offer:
    due = [
        line.rater
        for line in pay_list(twin.study).lines
        if line.standing is Standing.PAY and line.rater.awaits_approval
    ]
    if not due:
        raise InputError("No finished rater's submission awaits approval.")
    summary = (
        f"Approve the submissions of those who finished: {len(due):,}, {_cost(twin, len(due))}"
    )
    if excluded := sum(rater.excluded for rater in due):
        summary += f" That includes {excluded:,} whose answers are excluded from the results."
    return Offer("approve", summary, twin, submissions=[rater.submission for rater in due])


def _cost(twin: ProlificStudy, people: int) -> str:
    pay = twin.study.pay
    return (
        f"at {pay.reward} each. That is {people * pay.reward:,} in your Prolific workspace's "
        "currency, plus its fees."
    )
