"""Who a rater is, with no cookie: an ID in the link, then a signed token in the address."""

from django.core.signing import BadSignature, Signer
from django.http import Http404

from metaeval.studies.platforms.link import Visitor


def token_for(study_key: str, visitor: Visitor) -> str:
    return _signer(study_key).sign_object(visitor if any(visitor[1:]) else visitor.participant)


def visitor_of(study_key: str, token: str) -> Visitor:
    try:
        signed = _signer(study_key).unsign_object(token)
    except BadSignature as error:
        raise Http404 from error
    return Visitor(signed) if isinstance(signed, str) else Visitor(*signed)


def _signer(study_key: str) -> Signer:
    return Signer(salt=f"rater of {study_key}")
