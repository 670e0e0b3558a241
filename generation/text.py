"""Sentences as tokens, and the marks that tokens carry."""

import re

MAX_TOKENS = 50
MIN_TOKENS = 4
NUMBER = "#"

# Clitics are split as in the Penn Treebank, which is what taggers have learnt from.
TOKEN = re.compile(
    r"\d+(?:[.,:]\d+)+|(?:[^\W\d]\.){2,}|\w+(?=n't\b)|n't\b|(?<=\w)'(?:s|re|ve|ll|d|m)\b|\w+|\S",
    re.IGNORECASE,
)
NUMERIC = re.compile(r"\d[\d.,:]*(?:s|st|nd|rd|th)?")
MARK = re.compile(r"(?<=\w)\.v\d*\Z")
TYPED_QUOTES = str.maketrans("’‘“”", "''\"\"")
LOOSE_SPACE = re.compile(r" (?=[.,;:!?%)\]]( |\Z)|n't\b|'(s|re|ve|ll|d|m)\b)|(?<=[(\[$]) ")


def tokenise(sentence: str) -> list[str]:
    """Keeps case and numbers, which a tagger needs."""
    return TOKEN.findall(sentence if sentence.isascii() else sentence.translate(TYPED_QUOTES))


def normalise(tokens: list[str]) -> list[str]:
    """The paper's form: lower case, and `#` for each number."""
    return [NUMBER if t[0].isdigit() and NUMERIC.fullmatch(t) else t.lower() for t in tokens]


def is_usable(tokens: list[str]) -> bool:
    """A sentence of the paper's length. Headings and list entries lack the final stop."""
    ending = tokens[-2:] if tokens[-1:] in (['"'], ["'"], [")"]) else tokens[-1:]
    return MIN_TOKENS <= len(tokens) <= MAX_TOKENS and ending[0][-1] in ".!?"


def as_verb(word: str, sense: int | None = None) -> str:
    """`spells.v`, or `spells.v2` for WordNet's second sense."""
    return f"{word}.v{sense or ''}"


def is_verb(token: str) -> bool:
    return ".v" in token and bool(MARK.search(token))


def bare(token: str) -> str:
    return MARK.sub("", token) if ".v" in token else token


def detokenise(tokens: list[str]) -> str:
    """As raters read it. Gold sentences take the same way, so that their form says nothing."""
    text = LOOSE_SPACE.sub("", " ".join(map(bare, tokens)).replace(" - - ", " , "))
    text = re.sub(r'" ([^"]*?) ?"', r'"\1"', re.sub(r"(?<=\w) - (?=\w)", "-", text))
    return text if text.rstrip("\"')").endswith((".", "!", "?")) else text + "."
