"""Who a rater is, with no cookie: an ID in the link, then a signed token in the address."""

import re

from django.core.signing import BadSignature, Signer
from django.http import Http404, QueryDict

ID_PARAMETERS = ("participant", "PROLIFIC_PID", "workerId")
MAX_ID_LENGTH = 200
# One that nobody filled in would make one rater of the whole crowd.
PLACEHOLDER = re.compile(
    r"[{%]|^[<\[].*[>\]]$|^((your|participant|worker|prolific)[ _-]?)?p?id$|^(undefined|null)$",
    re.I,
)


def participant_in(query: QueryDict) -> str | None:
    for name in ID_PARAMETERS:
        participant = query.get(name, "").strip()
        is_placeholder = PLACEHOLDER.search(participant)
        if (
            0 < len(participant) <= MAX_ID_LENGTH
            and participant.isprintable()
            and not is_placeholder
        ):
            return participant
    return None


def token_for(study_key: str, participant: str) -> str:
    return _signer(study_key).sign_object(participant)


def participant_of(study_key: str, token: str) -> str:
    try:
        participant: str = _signer(study_key).unsign_object(token)
    except BadSignature as error:
        raise Http404 from error
    return participant


def _signer(study_key: str) -> Signer:
    return Signer(salt=f"rater of {study_key}")
