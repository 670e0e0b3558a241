"""The open link: an ID in, a code out. The other platforms change what they must of this."""

import re
from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto
from typing import NamedTuple

from django.http import QueryDict

from metaeval.studies.models import Rater, Study

ID_PARAMETERS = ("participant", "PROLIFIC_PID", "workerId")
MAX_ID_LENGTH = 200
# One that nobody filled in would make one rater of the whole crowd.
PLACEHOLDER = re.compile(
    r"[{%]|^[<\[].*[>\]]$|^((your|participant|worker|prolific)[ _-]?)?p?id$|^(undefined|null)$",
    re.I,
)


class Visitor(NamedTuple):
    participant: str
    submission: str = ""  # the platform's name for this piece of work
    sandbox: bool = False  # they came from MTurk's test site
    invitation: str = ""


class Refusal(Enum):
    NO_ID = auto()  # they may type one
    NOT_INVITED = auto()
    NOT_FROM_PLATFORM = auto()
    ONLY_LOOKING = auto()  # MTurk's preview


class Ending(StrEnum):
    COMPLETED = "completed"
    NO_CONSENT = "no consent"
    SCREENED_OUT = "screened out"
    NO_WORK = "no work left"


@dataclass(frozen=True)
class WayBack:
    code: str = ""
    url: str = ""
    form: dict[str, str] = field(default_factory=dict)  # fields to post to `url`
    advice: str = ""


def id_in(query: QueryDict, *names: str) -> str:
    return next(filter(is_usable_id, (query.get(name, "").strip() for name in names)), "")


def is_usable_id(text: str) -> bool:
    return 0 < len(text) <= MAX_ID_LENGTH and text.isprintable() and not PLACEHOLDER.search(text)


class OpenLink:
    may_be_framed = False

    def query(self, study: Study) -> str:
        """What the platform needs after the study's link."""
        return ""

    def identify(self, study: Study, query: QueryDict) -> Visitor | Refusal:
        """Called without the study's lock, as it may ask the platform."""
        participant = id_in(query, *ID_PARAMETERS)
        return Visitor(participant) if participant else Refusal.NO_ID

    def refusal(self, study: Study, visitor: Visitor) -> Refusal | None:
        """Why a page that they had open no longer lets them in."""
        return None

    def code(self, study: Study, rater: Rater) -> str:
        """What they get for finishing."""
        return rater.code

    def way_back(
        self, study: Study, visitor: Visitor, rater: Rater | None, ending: Ending
    ) -> WayBack:
        if rater and ending is Ending.COMPLETED:
            return WayBack(self.code(study, rater))
        return WayBack(advice="If you came from a crowd platform, return the task there.")
