"""Ways to put texts in one form."""

import re
import unicodedata
from collections.abc import Callable

STOPS = ".,;:!?%)\\]…،؛؟。，"
SPACE_BEFORE_STOP = re.compile(rf" (?=[{STOPS}]+(?![^\W_]))")  # but not before `.5`
ATTACHED_STOP = re.compile(rf"(?<=\w)(?=[{STOPS}]+(?!\S))")
SPACE_AFTER_OPENER = re.compile(r"(?<=[(\[“¿¡]) | (?=”)|(?<=[$£]) (?=\d)")
SPLIT_CONTRACTION = re.compile(r" (?<=\w )(?=(?:n['’]t|['’](?:s|re|ve|ll|d|m))\b(?!['’]))", re.I)
QUOTED = re.compile(r'(?<!\w)" ?([^"]*?) ?"')  # an inch mark opens nothing
SPACED_HYPHEN = re.compile(r"(?<=\w) - (?=\w)")
SPACES = re.compile(r"[^\S\n]{2,}|[^\S\n ]")
FINAL_STOP = re.compile(r"(?<![.\s]) ?[.。](?=[\"'”’)]*\Z)")
FIRST_WORD = re.compile(r"\A(\W*)(\w+)")
WRAPPED = re.compile(r'\A["“] ?([^"“”]+?) ?["”]\Z')
STRAIGHT_QUOTES = str.maketrans("‘’“”", "''\"\"")


def tighten(text: str) -> str:
    """Space a text as people type it, not as tokenisers do."""
    if "  " in text or not text.isprintable():
        text = SPACES.sub(" ", text)
    text = SPACE_BEFORE_STOP.sub("", text)
    if any(map(text.__contains__, "([“”¿¡$£")):
        text = SPACE_AFTER_OPENER.sub("", text)
    if "'" in text or "’" in text:
        text = SPLIT_CONTRACTION.sub("", text)
    if quotes := text.count('"'):
        # With an odd number nothing tells opening marks from closing ones, but for the last.
        text = re.sub(r' "\Z', '"', text) if quotes % 2 else QUOTED.sub(r'"\1"', text)
    return text


def loosen(text: str) -> str:
    return ATTACHED_STOP.sub(" ", text)


def capitalise(text: str) -> str:
    return FIRST_WORD.sub(lambda m: m[1] + m[2].capitalize() if m[2].islower() else m[0], text)


# In the order in which they apply. Imports store these names.
FIXES: dict[str, Callable[[str], str]] = {
    "compose": lambda text: unicodedata.normalize("NFC", text),
    "unwrap": lambda text: WRAPPED.sub(r"\1", text),
    "straighten": lambda text: text.translate(STRAIGHT_QUOTES),
    "tighten": tighten,
    "close hyphens": lambda text: SPACED_HYPHEN.sub("-", text),
    "drop final stop": lambda text: FINAL_STOP.sub("", text),
    "capitalise": capitalise,
    "lower": str.lower,  # the only case that every text can take: lost capitals stay lost
}


def habits_of(texts: list[str]) -> list[Callable[[str], str]]:
    """How nearly all of these texts differ from typed prose, as fixes that do the same."""

    def is_shared(fix: Callable[[str], str]) -> bool:
        return sum(fix(text) == text for text in texts) >= 0.9 * len(texts)

    spacing = [] if is_shared(tighten) else [loosen]
    return list(filter(is_shared, [FIXES["drop final stop"], FIXES["lower"], *spacing]))
