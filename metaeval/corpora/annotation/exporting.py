"""A set as a file, in bounded memory."""

from collections.abc import Iterator

from metaeval.corpora.annotation.gold import gold_records, records_of
from metaeval.corpora.annotation.outcomes import with_opinions
from metaeval.corpora.models import AnnotationSet
from metaeval.formats.annotations import Annotation
from metaeval.formats.annotations.writing import csv_lines, json_lines


def all_records(annotation_set: AnnotationSet) -> Iterator[Annotation]:
    """Each person's current answer, the settlements, and the sentences that have neither."""
    for passage, opinions in with_opinions(annotation_set.passages.all()):
        if not opinions:
            yield Annotation(passage.key, passage.lang, passage.text)
        for one in opinions:
            about = {"annotator": one.author, "is_settlement": one.is_settlement, "note": one.note}
            yield from records_of(passage, one.marks, **about)


CONTENTS = {"gold": gold_records, "all": all_records}
WRITERS = {"jsonl": json_lines, "csv": csv_lines}


def export_lines(annotation_set: AnnotationSet, content: str, kind: str) -> Iterator[str]:
    return WRITERS[kind](CONTENTS[content](annotation_set))
