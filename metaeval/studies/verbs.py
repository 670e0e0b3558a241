"""The words of an item that are forms of its verb. The dictionaries load only during an import."""

from collections.abc import Iterable
from functools import cache

import regex

WORD = regex.compile(r"\w+")  # unlike `re`, keeps accents and Persian half-spaces in their word


def verb_forms(texts: Iterable[str], verb: str, language: str) -> list[str]:
    """The words to highlight in `texts`, case-folded."""
    parts = WORD.findall(verb.casefold().removesuffix(".v").removeprefix("to "))
    if not parts:
        return []
    language = language.partition("-")[0].lower()
    if language == "en":
        return _english_forms(parts[0])  # `give`, not every `up`
    words = set(WORD.findall(" ".join(texts).casefold()))
    lemmas = {lemma for part in parts for lemma in _lemmas(part, language)}
    return sorted(word for word in words if _lemmas(word, language) & lemmas)


@cache
def _english_forms(verb: str) -> list[str]:
    import lemminflect

    forms = {verb}
    lemmas = lemminflect.getAllLemmas(verb, "VERB").get("VERB")
    for lemma in lemmas or (verb, *lemminflect.getAllLemmasOOV(verb, "VERB").get("VERB", ())):
        known = lemminflect.getAllInflections(lemma, "VERB")
        inflections = known or lemminflect.getAllInflectionsOOV(lemma, "VERB")
        forms.update(*inflections.values())
    return sorted(forms)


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
