"""Adding uploaded files, or a corpus's sentences, to a set as a job."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.urls import reverse

from metaeval.corpora.annotation.importing import add_sentences
from metaeval.corpora.annotation.reading import corpus_records, file_records
from metaeval.corpora.models import AnnotationSet, Corpus, complete_corpora
from metaeval.corpora.tasks import consumed_uploads, store_uploads
from metaeval.errors import InputError
from metaeval.formats.annotations import Annotation
from metaeval.jobs.execution import Attempt
from metaeval.jobs.models import Job, JobState
from metaeval.jobs.supervision import start_job

SHORT_SENTENCES = 5000


def start_file_import(
    annotation_set: AnnotationSet, files: Sequence[UploadedFile], **options: Any
) -> Job:
    stored, short = store_uploads(files)
    return _start(annotation_set, {"files": stored, "options": options}, short)


def start_corpus_sample(annotation_set: AnnotationSet, corpus: Corpus, **options: Any) -> Job:
    read = corpus.sentence_count if options["containing"] else options["sample"]
    short = min(read or corpus.sentence_count, corpus.sentence_count) <= SHORT_SENTENCES
    return _start(annotation_set, {"corpus_id": corpus.pk, "options": options}, short)


def _start(annotation_set: AnnotationSet, parameters: dict[str, Any], short: bool) -> Job:
    title, page = f"Add sentences to {annotation_set}", _page(annotation_set)
    parameters |= {"set_id": annotation_set.pk}
    return start_job("annotations", title, parameters, page=page, short=short)


def _page(annotation_set: AnnotationSet) -> str:
    return reverse("annotation-set", args=[annotation_set.pk])


def last_import(annotation_set: AnnotationSet) -> Job | None:
    done = Job.objects.filter(kind="annotations", state=JobState.DONE, page=_page(annotation_set))
    return done.order_by("pk").last()


def add_to_set(
    attempt: Attempt,
    set_id: int,
    options: dict[str, Any],
    files: Sequence[str] = (),
    corpus_id: int | None = None,
) -> dict[str, Any]:
    left_out: Counter[str] = Counter()

    def add(records: Iterable[Annotation]) -> dict[str, Any]:
        added = add_sentences(AnnotationSet(pk=set_id), _watched(records, attempt), left_out)
        return vars(added) | {"summary": added.summary}

    if files:
        with consumed_uploads(files) as paths:
            return add(file_records(paths, left_out, **options))
    corpus = complete_corpora().filter(pk=corpus_id or 0).first()
    if corpus is None:
        raise InputError("The corpus was deleted.")
    return add(corpus_records(corpus, left_out, **options))


def _watched(records: Iterable[Annotation], attempt: Attempt) -> Iterable[Annotation]:
    """The job can be cancelled until the writing starts."""
    attempt.progress(0, "Reading.")
    yield from records
    attempt.progress(0.5, "Storing.")
