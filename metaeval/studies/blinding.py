"""Spots habits of form that tell raters which system wrote a text, and evens them out."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass

Fix = Callable[[str], str]

SAMPLE_ITEMS = 2000
STOPS = ".,;:!?%)\\]…،؛؟。，"
SPACE_BEFORE_STOP = re.compile(rf" (?=[{STOPS}]+(?![^\W_]))")  # but not before `.5`
SPACE_AFTER_OPENER = re.compile(r"(?<=[(\[“¿¡]) | (?=”)|(?<=[$£]) (?=\d)")
SPLIT_CONTRACTION = re.compile(r" (?<=\w )(?=(?:n['’]t|['’](?:s|re|ve|ll|d|m))\b(?!['’]))", re.I)
QUOTED = re.compile(r'" ?([^"]*?) ?"')
SPACED_HYPHEN = re.compile(r"(?<=\w) - (?=\w)")
SPACES = re.compile(r"[^\S\n]{2,}|[^\S\n ]")
FINAL_STOP = re.compile(r"(?<![.\s]) ?[.。](?=[\"'”’)]*\Z)")
FIRST_LETTER = re.compile(r"\A\W*\w")
INNER_WORD = re.compile(r"(?<=[^\W\d_] )[^\W\d_]{2}")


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


def capitalise(text: str) -> str:
    return FIRST_LETTER.sub(lambda start: start[0].upper(), text)


def close_hyphens(text: str) -> str:
    return SPACED_HYPHEN.sub("-", text)


def drop_final_stop(text: str) -> str:
    return FINAL_STOP.sub("", text)


@dataclass(frozen=True)
class Habit:
    description: str
    shows_in: Callable[[str], object]
    fix: Fix
    least_share: float = 0.02  # of one system's outputs
    least_count: int = 1


def has_inner_capital(text: str) -> bool:
    return any(start[0].isupper() for start in INNER_WORD.findall(text))


# A fix that loses something needs a common habit, not a few truncated or shouted outputs.
# Lower case is the only form that every text can take: lost capitals cannot be restored.
COMMON = 0.3
HABITS = [
    Habit("a space before punctuation", SPACE_BEFORE_STOP.search, tighten),
    Habit("split contractions (do n't)", SPLIT_CONTRACTION.search, tighten),
    Habit("spaces inside brackets", SPACE_AFTER_OPENER.search, tighten),
    Habit("spaces inside quotation marks", re.compile(r'(^| )" [^"]+ "').search, tighten),
    Habit("doubled or unusual spaces", SPACES.search, tighten),
    Habit("spaces around hyphens", SPACED_HYPHEN.search, close_hyphens, least_count=10),
    Habit("no capital at the start", lambda text: text != capitalise(text), capitalise),
    Habit("no full stop at the end", lambda text: text[-1].isalnum(), drop_final_stop, COMMON),
    Habit("no capital letters", str.islower, str.lower, COMMON),
    Habit("only capital letters", str.isupper, str.lower, COMMON),
    Habit("a capital on every word", lambda t: t.istitle() and t.count(" ") > 2, str.lower, COMMON),
    Habit("capitals inside the sentence", has_inner_capital, str.lower, COMMON, least_count=20),
]


@dataclass(frozen=True)
class Blinding:
    giveaways: list[str]
    fixes: list[Fix]
    notes: list[str]  # what may give a system away but is not a matter of form

    def evened(self, text: str) -> str:
        for fix in self.fixes:
            text = fix(text)
        return text


def inspect_form(items: list[dict[str, str]]) -> Blinding:
    """`items` holds each item's texts by system."""
    texts = defaultdict(list)
    for item in items[:: len(items) // SAMPLE_ITEMS + 1]:
        for system, text in item.items():
            texts[system].append(text)
    sizes = {system: len(written) for system, written in texts.items()}
    giveaways, fixes = [], []
    for habit in HABITS:
        counts = {s: sum(map(bool, map(habit.shows_in, written))) for s, written in texts.items()}
        if contrast := _contrast(counts, sizes, habit.least_share, habit.least_count):
            giveaways.append(f"{habit.description.capitalize()}: {contrast}.")
            fixes.append(habit.fix)
    return Blinding(giveaways, list(dict.fromkeys(fixes)), list(_odd_symbols(texts, sizes)))


def _contrast(
    counts: dict[str, int], sizes: dict[str, int], least_share: float, least_count: int
) -> str:
    """Words the gap between two systems, if it is wide or one of them all but owns the habit."""
    shares = {system: counts[system] / sizes[system] for system in sorted(counts)}
    most, least = max(shares, key=shares.__getitem__), min(shares, key=shares.__getitem__)
    wide = shares[most] - shares[least] >= 0.5
    expected_in_least = shares[most] * sizes[least]
    owned = (
        shares[most] >= max(least_share, 10 * shares[least])
        and min(counts[most], expected_in_least) >= 5
    )
    if counts[most] < least_count or not (wide or owned):
        return ""
    return f"{shares[most]:.0%} of the outputs of '{most}', {shares[least]:.0%} of '{least}'"


def _odd_symbols(texts: dict[str, list[str]], sizes: dict[str, int]) -> Iterable[str]:
    for symbol in "`#<*@_▁":  # left behind by tokenisers, vocabularies and markup
        counts = Counter({s: sum(symbol in text for text in texts[s]) for s in texts})
        if contrast := _contrast(counts, sizes, least_share=0.02, least_count=5):
            yield (
                f"The symbol {symbol} may give a system away ({contrast}). "
                "It is part of the text, so it is shown as it is."
            )
