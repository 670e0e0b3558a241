"""Concepts for an annotator, by lemma alone: no parser or embedding model, so it fits a request."""

from collections import Counter
from functools import reduce
from operator import or_

from django.db.models import Q

from kb_mapping.knowledge import lemmas_of
from kb_mapping.logic import Side
from kb_mapping.spelling import fold
from kb_mapping.tokens import joined_runs, spellings_of, unparsed_tokens
from metaeval.experiments.knowledge.axioms import axiom_of, in_use
from metaeval.experiments.knowledge.models import Knowledge

MOST_SUGGESTED, MOST_WORDS, MOST_ROWS = 3, 8, 500


def knowledge_base_names() -> list[str]:
    return list(Knowledge.objects.order_by("name").values_list("name", flat=True))


def suggest(
    name: str, lang: str, source_words: str, target_words: str
) -> tuple[list[str], list[str]]:
    knowledge = Knowledge.objects.filter(name=name).first()
    if knowledge is None:
        return [], []
    return (
        _concepts(knowledge, lang, Side.SOURCE, source_words),
        _concepts(knowledge, lang, Side.TARGET, target_words),
    )


def _concepts(knowledge: Knowledge, lang: str, side: Side, words: str) -> list[str]:
    """Those of the axioms, the longest phrase first; then what the examples had."""
    tokens = unparsed_tokens(words, lang)[:MOST_WORDS]
    content = {s for t in tokens if not t.tag for s in spellings_of(t.text, t.lemma, lang)}
    if lang == "fa":
        content.update(fold(compound) for _, compound in joined_runs([t.text for t in tokens]))
    spellings = content.union(token.lemma for token in tokens)
    if not content:
        return []

    def fits(predicates: list[str]) -> bool:
        known = filter(None, map(lemmas_of, predicates))
        return all(spellings.intersection(lemmas) for lemmas in known)

    near = reduce(or_, (Q(search__contains=f" {spelling} ") for spelling in content))
    axioms = list(map(axiom_of, in_use(knowledge, lang).filter(near)[:MOST_ROWS]))
    axioms.sort(key=lambda axiom: (-len(axiom.observed), -axiom.confidence))
    found = [
        concept
        for axiom in axioms
        for its_side, concept in axiom.concepts
        if its_side == side and fits([literal.predicate for literal in axiom.observed])
    ]
    column = f"{side}_fragment"
    near = reduce(or_, (Q(**{f"{column}__startswith": f"{spelling}-"}) for spelling in content))
    examples = knowledge.examples.filter(near, lang=lang).values_list(column, "concepts")
    counts = Counter(
        concept
        for fragment, concepts in examples[:MOST_ROWS]
        if fits(fragment.split())
        for concept in concepts[side]
    )
    found += [concept for concept, _ in counts.most_common()]
    return list(dict.fromkeys(found))[:MOST_SUGGESTED]
