"""Importing uploaded files as a job."""

import shutil
import uuid
from collections.abc import Sequence
from pathlib import Path

from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile
from django.urls import reverse

from metaeval.corpora.importing import check_name, import_corpus
from metaeval.errors import InputError
from metaeval.formats.sources import MAX_BYTES, MAX_MEGABYTES
from metaeval.jobs.execution import Attempt
from metaeval.jobs.models import Job
from metaeval.jobs.supervision import start_job

SHORT_IMPORT_BYTES = 500_000


def start_corpus_import(name: str, files: Sequence[UploadedFile], encoding: str) -> Job:
    check_name(name)
    size = sum(file.size or 0 for file in files)
    if size > MAX_BYTES:
        raise InputError(f"An upload holds {MAX_MEGABYTES} MB at most. `corpus import` takes more.")
    folder = f"uploads/{uuid.uuid4().hex}"
    stored = [default_storage.save(f"{folder}/{file.name}", file) for file in files]
    parameters = {"name": name, "files": stored, "encoding": encoding}
    title, short = f"Import the corpus {name}", size <= SHORT_IMPORT_BYTES
    return start_job("corpus", title, parameters, page=reverse("corpora"), short=short)


def import_uploaded_corpus(
    attempt: Attempt, name: str, files: list[str], encoding: str
) -> dict[str, int]:
    paths = [Path(default_storage.path(file)) for file in files]
    try:
        corpus = import_corpus(name, paths, encoding, attempt.progress)
    except InputError:
        shutil.rmtree(paths[0].parent)
        raise
    shutil.rmtree(paths[0].parent)
    return {"corpus": corpus.pk, "sentences": corpus.sentence_count, "labels": corpus.label_count}
