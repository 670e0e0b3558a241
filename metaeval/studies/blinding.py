"""Spots habits of form that tell raters which system wrote a text."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass

from metaeval.studies import evening
from metaeval.studies.evening import FIXES

SAMPLE_ITEMS = 2000
INNER_WORD = re.compile(r"(?<=[^\W\d_] )[^\W\d_]{2,}")


@dataclass(frozen=True)
class Habit:
    description: str
    fix: str  # a key of FIXES
    sign: Callable[[str], object] | None = None  # by default, that the fix changes a text
    least_share: float = 0.02  # of one system's outputs
    least_count: int = 1

    def shows_in(self, text: str) -> bool:
        return bool(self.sign(text)) if self.sign else FIXES[self.fix](text) != text


# A fix that loses something needs a common habit, not a few truncated or shouted outputs.
COMMON = 0.3
HABITS = [
    Habit("a space before punctuation", "tighten", evening.SPACE_BEFORE_STOP.search),
    Habit("split contractions (do n't)", "tighten", evening.SPLIT_CONTRACTION.search),
    Habit("spaces inside brackets", "tighten", evening.SPACE_AFTER_OPENER.search),
    Habit("spaces inside quotation marks", "tighten", re.compile(r'(^| )" [^"]+ "').search),
    Habit("doubled or unusual spaces", "tighten", evening.SPACES.search),
    Habit("spaces around hyphens", "close hyphens", least_count=10),
    Habit("accents stored apart from their letters", "compose"),
    Habit("curly quotation marks", "straighten"),
    Habit("no capital at the start", "capitalise"),
    Habit("quotation marks around the whole text", "unwrap", None, COMMON),
    Habit("no full stop at the end", "drop final stop", lambda text: text[-1].isalnum(), COMMON),
    Habit("no capital letters", "lower", str.islower, COMMON),
    Habit("only capital letters", "lower", str.isupper, COMMON),
    Habit("a capital on every word", "lower", lambda t: t.istitle() and t.count(" ") > 2, COMMON),
]


@dataclass(frozen=True)
class Blinding:
    giveaways: list[str]
    fixes: list[str]
    notes: list[str]  # what may give a system away but is not a matter of form

    def evened(self, text: str) -> str:
        for fix in self.fixes:
            text = FIXES[fix](text)
        return text


def inspect_form(items: list[dict[str, str]], earlier_fixes: Collection[str] = ()) -> Blinding:
    """`items` holds each item's texts by system. A few added items may be too few to show a
    habit, so the fixes of a study's earlier items apply to them too.
    """
    texts = defaultdict(list)
    for item in items[:: len(items) // SAMPLE_ITEMS + 1]:
        for system, text in item.items():
            texts[system].append(text)
    sizes = {system: len(written) for system, written in texts.items()}
    giveaways, fixes = [], set()
    for habit in [*HABITS, _lower_case_names(texts)]:
        counts = {s: sum(map(habit.shows_in, written)) for s, written in texts.items()}
        if contrast := _contrast(counts, sizes, habit.least_share, habit.least_count):
            giveaways.append(f"{habit.description.capitalize()}: {contrast}.")
            fixes.add(habit.fix)
    if not fixes.issuperset(earlier_fixes):
        giveaways.append("The habits that were found in the study's earlier items.")
    in_order = [fix for fix in FIXES if fix in fixes or fix in earlier_fixes]
    return Blinding(giveaways, in_order, list(_odd_symbols(texts, sizes)))


def _lower_case_names(texts: dict[str, list[str]]) -> Habit:
    inner = {word for written in texts.values() for word in INNER_WORD.findall("\n".join(written))}
    names = {word.lower() for word in inner if word.istitle()}
    return Habit(
        "names in lower case",
        "lower",
        lambda text: names.intersection(INNER_WORD.findall(text)),
        COMMON,
        least_count=10,
    )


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
