"""Which pairs the generator can write for. This needs no model."""

import re
from difflib import SequenceMatcher

from generation.wordnet import load_verb_table

SYSTEM = "Pretrained"
FIT = re.compile(r"[a-z]{1,30}(?:[ -][a-z]{1,30}){0,3}")
AUXILIARIES = {"be", "have", "do"}


def obstacle(verb: str, fit: str) -> str:
    """Why there can be no sentence for the pair, or nothing. The fit word may be empty."""
    table = load_verb_table()
    if not table.lemmas(verb):
        return f"WordNet has no verb of one word with the form '{verb}'"
    if table.lemmas(verb)[0] in AUXILIARIES:
        return f"'{verb}' is an auxiliary"
    if fit in table.own_forms(verb):
        return f"'{fit}' is a form of '{verb}' itself"
    if fit and not FIT.fullmatch(fit):
        return "a fit word is one to four English words"
    return ""


def form_of(verb: str) -> str:
    """The form of `take` that is inflected like it. That verb's five forms all differ."""
    return load_verb_table().inflect_like("take", verb)


def inflected(fit: str, verb: str) -> str:
    """`pass on` beside `ascended` is `passed on`."""
    first, space, rest = fit.partition(" ")
    return load_verb_table().inflect_like(first, verb) + space + rest


def echoes(opening: str, verb: str) -> bool:
    """As in `Taxes were taxing`. Models favour such openings. `began to` and `can` do not count."""
    subject = opening.lower().removesuffix(" began to").removesuffix(" can")
    return not load_verb_table().own_forms(verb).isdisjoint(subject.split())


def possible_fits(verb: str) -> list[str]:
    """The candidates of Algorithm 1: synonyms and hypernyms, inflected like the verb."""
    table = load_verb_table()
    lemmas = table.candidate_lemmas(verb) - AUXILIARIES
    fits = {inflected(lemma, verb) for lemma in lemmas} - table.own_forms(verb)
    # `colour` is only another spelling of `color`.
    return sorted(fit for fit in fits if SequenceMatcher(None, fit, verb).ratio() < 0.85)
