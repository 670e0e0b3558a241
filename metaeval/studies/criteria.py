"""What raters are asked about each output."""

import re
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from metaeval.errors import InputError

MAX_CRITERIA = 15
MAX_POINTS = 11
UNSTORABLE = r"[\x00\ud800-\udfff]"  # databases and pages refuse these

Score = Annotated[int, Meta(ge=-100, le=100)]
Wording = Annotated[str, Meta(max_length=5000)]


class Criterion(Struct, forbid_unknown_fields=True):
    name: Annotated[str, Meta(max_length=60, pattern=r"^[^\x00-\x1f]*$")]
    question: Wording = ""
    guidance: Wording = ""
    lowest: Score = 1
    highest: Score = 5
    labels: dict[int, Wording] = {}

    @property
    def points(self) -> range:
        return range(self.lowest, self.highest + 1)


# For a nonsense statement. Prolific allows that check only on a scale with no midpoint.
AGREEMENT_SCALE = Criterion(
    name="agreement",
    question="Do you agree with this statement?",
    highest=4,
    labels={1: "strongly disagree", 2: "disagree", 3: "agree", 4: "strongly agree"},
)


def load_criteria(stored: Any) -> list[Criterion]:
    return msgspec.convert(stored, list[Criterion], str_keys=True)


def dump_criteria(criteria: list[Criterion]) -> Any:
    return msgspec.to_builtins(criteria, str_keys=True)


def check_criteria(data: Any) -> Any:
    """Criteria as a user gave them in JSON, checked and in their stored form."""
    try:
        criteria = load_criteria(data)
    except msgspec.ValidationError as error:
        raise InputError(f"The criteria are not valid: {error}.") from error
    if not 1 <= len(criteria) <= MAX_CRITERIA:
        raise InputError(f"A study has 1 to {MAX_CRITERIA} criteria, not {len(criteria)}.")
    names = set()
    for number, criterion in enumerate(criteria, 1):
        criterion.name = criterion.name.strip()
        criterion.labels = dict(sorted(criterion.labels.items()))
        where = f"Criterion {number} ('{criterion.name}')"
        if not criterion.name:
            raise InputError(f"Criterion {number} has no name.")
        texts = [criterion.name, criterion.question, criterion.guidance, *criterion.labels.values()]
        if re.search(UNSTORABLE, "".join(texts)):
            raise InputError(f"Criterion {number} holds a zero character or half of one.")
        if criterion.name.casefold() in names:
            raise InputError(f"{where} has the name of an earlier one.")
        names.add(criterion.name.casefold())
        if not 2 <= len(criterion.points) <= MAX_POINTS:
            raise InputError(
                f"{where} runs from {criterion.lowest} to {criterion.highest}. "
                f"A scale runs upwards and has 2 to {MAX_POINTS} points."
            )
        if stray := set(criterion.labels) - set(criterion.points):
            raise InputError(f"{where} has a label for {min(stray)}, which is not on its scale.")
    return dump_criteria(criteria)
