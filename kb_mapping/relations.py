"""How a word stands to a metaphor's source word: as its doer, its object, after "of"..."""

from collections.abc import Collection

from kb_mapping.forms import Form, tag_of
from kb_mapping.knowledge import PREPOSITION, VERB, split_predicate
from kb_mapping.logic import Literal

NEAR = "near"  # holds of the target, however it is linked
SLOTS = ("as-event", "as-doer", "as-object", "as-indirect")


def head_of(form: Form, words: Collection[int]) -> Literal | None:
    def rank(literal: Literal) -> tuple[bool, bool]:
        is_top = literal.word is not None and form.tokens[literal.word].head not in words
        return tag_of(literal) not in ("", PREPOSITION), is_top

    return max((each for each in form.literals if each.word in words), key=rank, default=None)


def filler_term(literal: Literal) -> str:
    """A noun's entity, an adjective's bearer, or a verb's eventuality."""
    return literal.terms[0 if tag_of(literal) == VERB or len(literal.terms) < 2 else 1]


def relation_to(form: Form, source: Literal, filler: Literal, *, is_target: bool) -> str | None:
    """A target is also reached through the noun that it modifies, as `tax` in "a tax system"."""
    term = filler_term(filler)
    terms = [term] + [
        each.terms[2]
        for each in form.literals
        if is_target and each.predicate == "nn" and each.terms[1] == term
    ]
    return next(filter(None, (_relation(form, source, filler, term) for term in terms)), None)


def _relation(form: Form, source: Literal, filler: Literal, term: str) -> str | None:
    is_verb = tag_of(source) == VERB
    if term in source.terms:
        return SLOTS[source.terms.index(term)] if is_verb else "as-same"
    own = source.terms[:1] if is_verb else source.terms
    for link in form.literals:
        ends = link.terms[1:]
        if link not in (source, filler) and term in ends:
            for place, end in enumerate(ends):
                if end in own:
                    name = "verb" if tag_of(link) == VERB else split_predicate(link.predicate)[0]
                    return f"{name}-{'after' if place < ends.index(term) else 'before'}"
    return None
