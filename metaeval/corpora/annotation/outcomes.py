"""What a passage's answers add up to."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import msgspec
from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast, Coalesce

from metaeval.corpora.annotation.marks import Mark, enriched, meaning_of, roles_by_meaning
from metaeval.corpora.models import Answer, Passage, PassageState

CHUNK = 900  # passages a query, within older SQLite's limit on parameters

_decode_marks = msgspec.json.Decoder(list[Mark]).decode


class Opinion(NamedTuple):
    """An answer, in the light form that whole sets are read in."""

    author: str  # empty for imported labels that name nobody
    marks: list[Mark]
    note: str = ""
    is_settlement: bool = False
    user_id: int | None = None
    version: int = 0


def opinions_of(passage_ids: Sequence[int], *, current: bool = True) -> dict[int, list[Opinion]]:
    """By passage, oldest first."""
    rows = (
        Answer.objects.filter(passage_id__in=passage_ids, is_current=current)
        .order_by("passage_id", "version")
        .values_list(
            "passage_id",
            Coalesce("user__username", "author"),
            Cast("marks", TextField()),
            *("note", "is_settlement", "user_id", "version"),
        )
    )
    found = defaultdict(list)
    for passage_id, author, marks, *rest in rows:
        found[passage_id].append(Opinion(author, _decode_marks(marks), *rest))
    return found


def with_opinions(passages: QuerySet[Passage]) -> Iterator[tuple[Passage, list[Opinion]]]:
    """One set's passages in order. No cursor stays open between chunks."""
    last = 0
    while chunk := list(passages.filter(number__gt=last).order_by("number")[:CHUNK]):
        opinions = opinions_of([passage.pk for passage in chunk])
        yield from ((passage, opinions[passage.pk]) for passage in chunk)
        last = chunk[-1].number


def state_of(opinions: Sequence[Opinion], wanted: int) -> PassageState:
    if any(one.is_settlement for one in opinions):
        return PassageState.SETTLED
    is_imported = any(one.user_id is None for one in opinions)
    if len(opinions) < wanted and not is_imported:
        return PassageState.WAITING
    if len(opinions) == 1:
        return PassageState.IMPORTED if is_imported else PassageState.SINGLE
    differ = len({meaning_of(one.marks) for one in opinions}) > 1
    return PassageState.DISPUTED if differ or _roles_differ(opinions) else PassageState.AGREED


def _roles_differ(opinions: Sequence[Opinion]) -> bool:
    """Roles are optional, so giving none is no disagreement."""
    given = {item for one in opinions for item in roles_by_meaning(one.marks).items()}
    return len(given) > len(dict(given))


def standing(opinions: Sequence[Opinion], wanted: int) -> dict[str, str | int]:
    """The columns of a passage that follow from its current answers."""
    return {
        "state": state_of(opinions, wanted).value,
        "answer_count": sum(not one.is_settlement for one in opinions),
        "version": max((one.version for one in opinions), default=0),
    }


def gold_marks(opinions: Sequence[Opinion], wanted: int) -> list[Mark] | None:
    """None while the passage waits or is in dispute."""
    state = state_of(opinions, wanted)
    if state in (PassageState.WAITING, PassageState.DISPUTED):
        return None
    if state == PassageState.SETTLED:
        return next(one.marks for one in opinions if one.is_settlement)
    others = [mark for one in opinions[1:] for mark in one.marks]
    return [enriched(mark, others) for mark in opinions[0].marks]


def shared_marks(opinions: Sequence[Opinion]) -> list[Mark]:
    """The metaphors that everybody marked alike, from which settling starts."""
    meanings = [meaning_of(one.marks) for one in opinions]
    first = opinions[0].marks if opinions else []
    return [mark for mark in first if all(mark.meaning in meaning for meaning in meanings)]
