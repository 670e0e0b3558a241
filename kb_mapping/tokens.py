"""Words of a sentence, with or without a parse."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import regex
import simplemma

from kb_mapping.spelling import fold

NO_TAG = ""
# A Persian prefix or plural ending is one word with its stem, even when typed with a space.
WORD = regex.compile(
    r"(?:ن?م[یيى] (?=\p{Arabic}))?[\p{L}\p{N}][\p{L}\p{M}\p{N}\p{Cf}]*"
    r"(?:(?<=\p{Arabic})-\p{Arabic}+)?(?: ها[یيى]{0,2}(?!\p{L}))?"
)
PERSIAN_PREFIX = regex.compile("^(ن?می)(?=..)")
PERSIAN_PLURAL = regex.compile("(?<=..)های{0,2}$")
PERSIAN_CLITIC = regex.compile("\u200c(ا[یيشمت]|[یي]|(ها[یي]?)?([شمت]|[شمت]ان))$")
# What the dictionary lacks: possessives, indefinites and verb endings; clitics; participles.
# Each ending comes with what may stand in its place.
ENDINGS = {
    "fa": [
        ("(های?)?ا?[شمت]", [""]),
        ("(های?)?[شمت]ان|یی|ای", [""]),
        ("ید|یم|ند|ان|[دیه]", ["", "ن"]),
        ("ن", [""]),
    ],
    "es": [
        ("(?<=[aei]r)(me|te|se|nos)?(l[aeo]s?)?", [""]),
        ("ad[oa]s?|[aá]ndo(se|l[aeo]s?)?", ["ar"]),
        ("id[oa]s?|i[eé]ndo(se|l[aeo]s?)?", ["er", "ir"]),
    ],
    "ru": [("л?ен([аоы]?|н[а-я]{2,3})", ["ить"]), ("(?<=[ая])н([аоы]?|н[а-я]{2,3})", ["ть"])],
}
PREPOSITIONS = {
    "en": "about against at by for from in into of off on onto out over through to under with",
    "es": "a al ante bajo con contra de del desde en entre hacia hasta para por sin sobre",
    "fa": "از با بر برای به تا در علیه",
    "ru": "без в во для до за из к ко на над о об от по под против с со у через",
}
ARTICLES = {"en": "a an the", "es": "el la las los un una unas unos", "fa": "را"}


@dataclass(slots=True)
class Token:
    start: int
    end: int
    text: str
    lemma: str
    tag: str = NO_TAG  # a part of speech of Universal Dependencies
    head: int | None = None
    relation: str = ""
    features: str = ""


def unparsed_tokens(text: str, lang: str) -> list[Token]:
    tokens = []
    for found in WORD.finditer(text):
        word = _bare(found[0])
        tag, lemma = NO_TAG, word
        if word in PREPOSITIONS.get(lang, "").split():
            tag = "ADP"
        elif word in ARTICLES.get(lang, "").split():
            tag = "DET"
        else:
            lemma = lemma_of(word, lang)
        tokens.append(Token(found.start(), found.end(), found[0], lemma, tag))
    return tokens


@lru_cache(100_000)
def lemma_of(folded: str, lang: str) -> str:
    spellings = [folded]
    if lang == "fa":  # the dictionary has the prefix with its non-joiner, and few plurals
        spellings = [PERSIAN_PREFIX.sub("\\1\u200c", folded), PERSIAN_PLURAL.sub("", folded)]
        spellings.insert(1, folded)
    try:
        known = [word for word in spellings if simplemma.is_known(word, lang, low_memory=True)]
    except ValueError:  # a language that has no dictionary
        return folded
    return fold(simplemma.lemmatize(known[0], lang, low_memory=True)) if known else spellings[-1]


@lru_cache(100_000)
def spellings_of(text: str, lemma: str, lang: str) -> list[str]:
    """The ways to look a word up among axioms, the best first."""
    word = _bare(text)
    spellings = [fold(lemma), fold(text), word, lemma_of(word, lang)]
    stems = [word, PERSIAN_PLURAL.sub("", PERSIAN_PREFIX.sub("", word)), spellings[0]]
    spellings += stems
    for ending, others in ENDINGS.get(lang, ()):
        pattern = f"(?<=..)(?:{ending})$"
        spellings += [regex.sub(pattern, other, stem, 1) for stem in stems for other in others]
    return list(dict.fromkeys(spellings))


def joined_runs(texts: Sequence[str]) -> Iterator[tuple[int, str]]:
    """Persian compounds are also typed with spaces: the first few words as one, longest first."""
    return ((size, "\u200c".join(texts[:size])) for size in range(min(len(texts), 4), 1, -1))


def _bare(text: str) -> str:
    return fold(PERSIAN_CLITIC.sub("", text)).replace(" ", "")
