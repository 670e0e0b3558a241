"""The words of an item that are forms of its verb. The dictionaries load only during an import."""

import gzip
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from importlib.metadata import distribution

import regex

WORD = regex.compile(r"\w+")  # unlike `re`, keeps accents and Persian half-spaces in their word


def verb_forms(texts: Iterable[str], verb: str, language: str) -> list[str]:
    """The words to highlight in `texts`, case-folded."""
    verb = verb.casefold().removesuffix(".v").removeprefix("to ")
    language = language.partition("-")[0].lower()
    if language == "en":
        head = WORD.findall(verb.partition(" ")[0])[-1:]  # of `give up` and `sky-rocket`
        return _english_forms(*head) if head else []
    lemmas = {lemma for part in WORD.findall(verb) for lemma in _lemmas(part, language)}
    words = set(WORD.findall(" ".join(texts).casefold())) if lemmas else set()
    return sorted(word for word in words if _lemmas(word, language) & lemmas)


@cache
def _english_forms(verb: str) -> list[str]:
    # For a verb that the table lacks. A form that is no word does no harm, as no text holds it.
    stem = regex.sub(r"(?<=..)(ed|ing|es|e|(?<!s)s)$", "", verb)
    regular = {verb, stem, *(stem + ending for ending in ("e", "s", "es", "ed", "ing"))}
    return sorted(_english_table().get(verb, regular))


@cache
def _english_table() -> dict[str, set[str]]:
    """From lemminflect's file, since importing that package also imports spaCy and torch."""
    path = distribution("lemminflect").locate_file("lemminflect/resources/infl_lu.csv.gz")
    paradigms = [["be", "am", "is", "are", "was", "were", "been", "being"]]  # not in the file
    with gzip.open(str(path), "rt", encoding="utf-8") as lines:
        verbs = (
            line.replace(",verb,", ",").replace("/", ",") for line in lines if ",verb," in line
        )
        paradigms += [[form for form in verb.strip().split(",") if form] for verb in verbs]
    table = defaultdict(set)
    for paradigm in paradigms:
        for form in paradigm:
            table[form].update(paradigm)
    return table


@cache
def _lemmas(word: str, language: str) -> frozenset[str]:
    import simplemma

    try:
        lemmas = {word, simplemma.lemmatize(word, language).casefold()}
    except ValueError:  # no dictionary for this language
        return frozenset({word})
    if language == "fa":  # its dictionary gives some verbs as infinitives and others as past stems
        lemmas |= {lemma[:-1] for lemma in lemmas if lemma.endswith(("تن", "دن"))}
    return frozenset(lemmas)
