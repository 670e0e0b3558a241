"""Axioms for words that no axiom covers, proposed from similar spans."""

import json
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import fields
from functools import cache, partial
from typing import IO

import numpy as np

from kb_mapping.encoders import Encoder
from kb_mapping.errors import MappingError
from kb_mapping.forms import Form
from kb_mapping.learning import Example, sides_of, weight_for
from kb_mapping.logic import Axiom, Origin, Side
from kb_mapping.similarity import Embed, SimilarSpans

FORMAT = 1
ANY_LANGUAGE = "any"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
# By language. The English model adds about two points of accuracy there.
ENCODERS = {
    ANY_LANGUAGE: [MULTILINGUAL],
    "en": [MULTILINGUAL, "sentence-transformers/all-mpnet-base-v2"],
}
MAX_SPAN_LETTERS = 100


class Proposer:
    def __init__(
        self,
        encoders: Mapping[str, Sequence[str]] = ENCODERS,
        load_encoder: Callable[[str], Embed] = Encoder,
    ) -> None:
        self.encoders = dict(encoders)
        self._load_encoder = cache(load_encoder)
        self._models: dict[tuple[str, Side], SimilarSpans] = {}

    def fit(self, examples: Sequence[Example], only_for: Collection[str] = ()) -> None:
        """Forgets what it knew. `only_for` names the languages that will be asked about."""
        self._models = {}
        for lang in {*map(self._model_language, only_for)} or self.encoders:
            for side in Side:
                labelled = [
                    (_phrase(example.form, side), example.concepts[side])
                    for example in examples
                    if lang in (ANY_LANGUAGE, example.form.lang)
                    and side in example.labelled_sides()
                ]
                if labelled:
                    self._models[lang, side] = SimilarSpans.fit(
                        labelled, partial(self._embed, lang)
                    )

    def propose(self, forms: Sequence[Form], side: Side) -> list[Axiom | None]:
        proposals: list[Axiom | None] = [None] * len(forms)
        languages = [f.lang if (f.lang, side) in self._models else ANY_LANGUAGE for f in forms]
        for lang in {lang for lang in languages if (lang, side) in self._models}:
            places = [place for place, its_lang in enumerate(languages) if its_lang == lang]
            phrases = [_phrase(forms[place], side) for place in places]
            guesses = self._models[lang, side].guess(phrases, partial(self._embed, lang))
            for place, guess in zip(places, guesses, strict=True):
                weight = weight_for(guess.confidence, len(forms[place].literals_in(side)))
                proposals[place] = Axiom(
                    *sides_of(forms[place], side, guess.concept, weight),
                    origin=Origin.PROPOSED,
                    confidence=guess.confidence,
                    basis="similar to " + ", ".join(f"“{span}”" for span in guess.neighbours),
                )
        return proposals

    def save(self, file: IO[bytes]) -> None:
        arrays = {
            f"{lang}.{side}.{field.name}": getattr(model, field.name)
            for (lang, side), model in self._models.items()
            for field in fields(model)
        }
        np.savez(file, about=json.dumps({"format": FORMAT, "encoders": self.encoders}), **arrays)

    @classmethod
    def load(cls, file: IO[bytes], load_encoder: Callable[[str], Embed] = Encoder) -> "Proposer":
        with np.load(file, allow_pickle=False) as arrays:
            about = json.loads(str(arrays["about"]))
            if about["format"] > FORMAT:
                raise MappingError(
                    "A newer version learned this knowledge base. Upgrade to use it."
                )
            proposer = cls(about["encoders"], load_encoder)
            for lang, side in {tuple(name.split(".")[:2]) for name in arrays if name != "about"}:
                parts = (arrays[f"{lang}.{side}.{field.name}"] for field in fields(SimilarSpans))
                proposer._models[lang, Side(side)] = SimilarSpans(*parts)
        return proposer

    def _model_language(self, lang: str) -> str:
        return lang if lang in self.encoders else ANY_LANGUAGE

    def _embed(self, lang: str, phrases: Sequence[str]) -> np.ndarray:
        parts = [self._load_encoder(name)(phrases) for name in self.encoders[lang]]
        return np.hstack(parts) / np.float32(len(parts) ** 0.5)


def _phrase(form: Form, side: Side) -> str:
    return form.spans[side].text[:MAX_SPAN_LETTERS]
