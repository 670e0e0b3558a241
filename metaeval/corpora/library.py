"""Reading, searching and removing corpora."""

import re
from collections.abc import Iterator
from typing import TypeVar

from django.db import transaction
from django.db.models import Model, ProtectedError, QuerySet

from metaeval import sql
from metaeval.corpora.models import Corpus, Sentence, VerbLabel
from metaeval.errors import InputError

Row = TypeVar("Row", bound=Model)

CHUNK = 20_000


def texts_of(corpus: Corpus) -> Iterator[str]:
    """No cursor stays open between chunks, so a job can report its progress meanwhile."""
    for start in range(0, corpus.sentence_count, CHUNK):
        chunk = corpus.sentences.filter(number__gt=start, number__lte=start + CHUNK)
        yield from chunk.order_by("number").values_list("text", flat=True)


def labels_of(corpus: Corpus) -> QuerySet[VerbLabel]:
    return (
        VerbLabel.objects.filter(sentence__corpus=corpus).select_related("sentence").order_by("pk")
    )


def search(corpus: Corpus, query: str) -> QuerySet[Sentence]:
    return holding_words(corpus.sentences.order_by("number").prefetch_related("labels"), query)


def holding_words(found: QuerySet[Row], query: str) -> QuerySet[Row]:
    """The rows whose text holds every word of the query."""
    for word in query.replace("\0", "").split()[:20]:
        if word.isascii():
            found = found.filter(text__icontains=word[:200])
        else:  # SQLite's quicker test knows the capitals of ASCII only
            found = found.filter(text__iregex=re.escape(word[:200]))
    return found


def delete_corpus(corpus: Corpus) -> None:
    try:
        with transaction.atomic():
            labels_of(corpus).delete()
            # The ORM would first load every sentence, to look for its labels.
            sql.execute("DELETE FROM corpora_sentence WHERE corpus_id = %s", corpus.pk)
            corpus.delete()
    except ProtectedError as error:
        raise InputError(f"A run uses '{corpus}'. Delete the run first.") from error
