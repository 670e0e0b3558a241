"""When two names in users' files are the same."""

import unicodedata

from metaeval.formats.spreadsheets import from_text


def composed(name: str) -> str:
    """Programs store é as one character or as two, and nobody can see which."""
    return unicodedata.normalize("NFC", name)


def name_in(cell: str) -> str:
    return composed(from_text(cell))


def folded(name: str) -> str:
    """Equal for names that differ only in letter case, or in forms such as a ligature."""
    return unicodedata.normalize("NFKC", name).casefold()
