"""Concepts offered by a knowledge base, through the module that CONCEPT_SUGGESTER names."""

from importlib import import_module

from django.conf import settings

from metaeval.corpora.models import Passage
from metaeval.formats.annotations import Span, Suggestion


def knowledge_base_names() -> list[str]:
    return list(import_module(settings.CONCEPT_SUGGESTER).knowledge_base_names())


def suggestion_for(name: str, passage: Passage, source: Span, target: Span) -> Suggestion:
    words = passage.text[slice(*source)], passage.text[slice(*target)]
    suggester = import_module(settings.CONCEPT_SUGGESTER)
    return Suggestion(name, *suggester.suggest(name, passage.lang, *words))
