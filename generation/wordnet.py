"""WordNet's verbs of one word, with their forms. scripts/build_verb_table.py makes the table."""

import gzip
import json
from collections import defaultdict
from functools import cache
from importlib.resources import files
from typing import Any, TypedDict


class Sense(TypedDict):
    synonyms: list[str]
    hypernyms: list[str]
    frames: list[int]
    signature: list[str]  # the content words of its definition and examples


class VerbTable:
    def __init__(self, table: dict[str, Any]) -> None:
        self._synsets: list[Sense] = table["synsets"]
        self._verbs: dict[str, Any] = table["verbs"]
        self.related = cache(self._find_related)
        self._lemmas = defaultdict(list)
        for lemma in sorted(self._verbs, key=lambda verb: -self.sense_count(verb)):
            for form in self.forms(lemma):
                self._lemmas[form].append(lemma)

    def lemmas(self, form: str) -> list[str]:
        """`found` gives `find` and `found`: the one with more senses, and so commoner, first."""
        return self._lemmas.get(form, [])

    def forms(self, lemma: str) -> set[str]:
        return {form for forms in self._verbs[lemma]["forms"].values() for form in forms}

    def own_forms(self, form: str) -> set[str]:
        return {form}.union(*map(self.forms, self.lemmas(form)))

    def senses(self, form: str) -> list[Sense]:
        """Each lemma's commonest sense first."""
        return [
            self._synsets[at] for lemma in self.lemmas(form) for at in self._verbs[lemma]["senses"]
        ]

    def candidate_lemmas(self, form: str) -> set[str]:
        """The verb, its synonyms and its hypernyms. Their forms are Algorithm 1's candidates."""
        return set().union(*map(self.related, self.lemmas(form)))

    def sense_count(self, lemma: str) -> int:
        return len(self._verbs[lemma]["senses"])

    def inflect_like(self, word: str, model: str, lemma_of_model: str = "") -> str:
        """`learn` like `absorbed` is `learned`. Unchanged if it fits already, or is not known."""
        if not self.lemmas(word) or not self.lemmas(model):
            return word
        lemmas = self.lemmas(word)
        if len(lemmas) > 1:  # `saw` beside `understands` is a form of `see`
            lemmas = [lemma for lemma in lemmas if lemma in self.candidate_lemmas(model)] or lemmas
        forms = self._verbs[lemmas[0]]["forms"]
        of_model = self._verbs[lemma_of_model or self.lemmas(model)[0]]["forms"]
        fitting = [form for tag in of_model if model in of_model[tag] for form in forms[tag]]
        return word if word in fitting or not fitting else fitting[0]

    def _find_related(self, lemma: str) -> set[str]:
        senses = (self._synsets[at] for at in self._verbs[lemma]["senses"])
        return {word for sense in senses for word in sense["synonyms"] + sense["hypernyms"]}


@cache
def load_verb_table() -> VerbTable:
    packed = files("generation").joinpath("wordnet_verbs.json.gz").read_bytes()
    return VerbTable(json.loads(gzip.decompress(packed)))
