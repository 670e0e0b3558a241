"""One spelling for what is typed in several ways."""

import hashlib
import unicodedata
from functools import lru_cache

import regex

SAME_LETTER = str.maketrans("يىئكۀةأإٱؤёЁ’٠١٢٣٤٥٦٧٨٩", "یییکههاااوеЕ'۰۱۲۳۴۵۶۷۸۹")
# Joiners, direction marks, tatweel, Arabic vowel signs, Russian stress marks, and the hyphen that
# Metaphor-ADP writes for a zero-width non-joiner.
UNSPOKEN = regex.compile(
    r"[\p{Cf}\u0640\u064b-\u065f\u0670]|(?<=\p{Cyrillic})\u0301|(?<=\p{Arabic})-(?=\p{Arabic})"
)


@lru_cache(100_000)
def fold_letters(text: str) -> str:
    return UNSPOKEN.sub("", unicodedata.normalize("NFKC", text)).translate(SAME_LETTER)


def fold(text: str) -> str:
    return " ".join(fold_letters(text).lower().split())


@lru_cache(10_000)
def name_key(name: str) -> str:
    """Equal for a concept's or a role's name in any case or spacing."""
    return "".join(filter(str.isalnum, fold(name)))


def sentence_key(text: str) -> str:
    """Equal for copies of a sentence that differ in case, spacing or punctuation."""
    letters = regex.sub(r"[^\p{L}\p{N}]+", "", fold_letters.__wrapped__(text).casefold())
    return hashlib.blake2b(letters.encode(), digest_size=12).hexdigest()
