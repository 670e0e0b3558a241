"""Schema roles, such as the Threat in a metaphor of harm, and the words that fill them."""

from collections.abc import Iterable, Iterator
from typing import Any

import regex

from metaeval.formats.annotations.concepts import WORD, concept_name
from metaeval.formats.annotations.record import Span


def role_names(roles: Iterable[Any]) -> frozenset[str]:
    return frozenset(filter(None, map(_name_of, roles)))


def filled_roles(
    text: str, roles: Iterable[Any], target: Span | None
) -> Iterator[tuple[str, Span]]:
    """Each role whose filler is in the text. One that overlaps the target is the target's."""
    for entry in roles:
        if (name := _name_of(entry)) and (span := _filler_span(entry, text, target)):
            yield name, span


def target_roles(text: str, roles: Iterable[Any], target: Span | None) -> list[str]:
    return list(dict.fromkeys(n for n, span in filled_roles(text, roles, target) if span == target))


def with_target_roles(text: str, roles: list[Any], target: Span, names: Iterable[str]) -> list[Any]:
    """Entries that still hold are kept as they are, with their schema."""
    wanted = list(dict.fromkeys(map(concept_name, names)))
    kept = [entry for entry in roles if set(target_roles(text, [entry], target)) <= set(wanted)]
    had, filler = target_roles(text, kept, target), text[slice(*target)]
    return kept + [{"role": name, "filler": filler} for name in wanted if name not in had]


def _name_of(entry: Any) -> str:
    name = entry.get("role") if isinstance(entry, dict) else None
    return concept_name(name[:50]) if isinstance(name, str) and WORD.search(name[:50]) else ""


def _filler_span(entry: dict[str, Any], text: str, target: Span | None) -> Span | None:
    filler = entry.get("filler")
    if not isinstance(filler, str) or not filler.strip():
        return None
    if target and filler == text[slice(*target)]:
        return target
    pattern = rf"(?<!\w){regex.escape(filler.strip())}(?!\w)"
    spans = [found.span() for found in regex.finditer(pattern, text, regex.IGNORECASE)]
    if target and any(start < target[1] and target[0] < end for start, end in spans):
        return target
    return next(iter(spans), None)
