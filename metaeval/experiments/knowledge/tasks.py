"""The jobs of knowledge bases. Each imports its heavy libraries itself, in the job's process."""

import shutil
import uuid
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from itertools import chain
from pathlib import Path
from typing import Any

from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile
from django.db import InterfaceError, OperationalError
from django.db.models import QuerySet
from django.urls import reverse

from metaeval.corpora.annotation.gold import complete_sets, gold_annotations
from metaeval.corpora.models import AnnotationSet, Corpus, complete_corpora
from metaeval.errors import InputError
from metaeval.experiments.knowledge import axioms, sentences
from metaeval.experiments.knowledge.models import Evaluation, Knowledge, Survey
from metaeval.experiments.knowledge.options import LearningOptions
from metaeval.formats.annotations.record import language_code
from metaeval.formats.sources import MAX_BYTES, TOO_LARGE, Source
from metaeval.jobs.execution import Attempt
from metaeval.jobs.models import Job
from metaeval.jobs.supervision import start_job

SHORT_IMPORT_BYTES = 2_000_000


def start_learning(
    name: str, sets: Sequence[AnnotationSet], parses: UploadedFile | None = None, **options: Any
) -> Job:
    parameters = {
        "name": axioms.checked_name(name),
        "set_ids": [each.pk for each in sets],
        "options": asdict(LearningOptions(**options)),
        "files": _stash([parses] if parses else []),
    }
    return start_job("kb-learn", f"Learn {name}", parameters, page=reverse("knowledge-bases"))


def learn(
    attempt: Attempt, name: str, set_ids: list[int], options: dict[str, Any], files: list[str]
) -> dict[str, Any]:
    from metaeval.experiments.knowledge.learning import learn_knowledge

    with _stashed(files) as sources:
        records = chain.from_iterable(gold_annotations(_get(complete_sets(), pk)) for pk in set_ids)
        chosen = LearningOptions(**options)
        knowledge = learn_knowledge(name, records, chosen, _text(sources), attempt.progress)
    _lead_to(attempt, "knowledge", knowledge.pk)
    return {"knowledge_base": knowledge.pk, **(knowledge.learning or {})}


def start_import(
    name: str, uploads: Sequence[UploadedFile], lang: str = "", encoding: str = "utf-8"
) -> Job:
    parameters = {"name": axioms.checked_name(name), "lang": lang, "encoding": encoding}
    short = sum(file.size or 0 for file in uploads) <= SHORT_IMPORT_BYTES
    title, page = f"Import axioms into {name}", reverse("knowledge-bases")
    stashed = {"files": _stash(uploads)}
    return start_job("kb-import", title, parameters | stashed, page=page, short=short)


def import_files(
    attempt: Attempt, name: str, lang: str, encoding: str, files: list[str]
) -> dict[str, Any]:
    with _stashed(files, encoding) as sources:
        imported = axioms.import_axioms(name, sources, lang)
    _lead_to(attempt, "knowledge", imported["knowledge_base"])
    return imported


def start_try(knowledge: Knowledge, **typed: str) -> Job:
    sentences.typed_record(**typed)
    parameters = {"knowledge_id": knowledge.pk, "typed": typed}
    return start_job("kb-try", f"Try a sentence with {knowledge}", parameters, short=True)


def try_sentence(attempt: Attempt, knowledge_id: int, typed: dict[str, str]) -> dict[str, Any]:
    from metaeval.experiments.knowledge.mapping import map_records

    knowledge = _get(Knowledge.objects.all(), knowledge_id)
    [(record, found)] = map_records(knowledge, [sentences.typed_record(**typed)], 1)
    return {"text": record.text, "lang": record.lang, **found}


def start_survey(
    knowledge: Knowledge,
    corpus: Corpus | None = None,
    annotation_set: AnnotationSet | None = None,
    lang: str = "en",
    parses: UploadedFile | None = None,
) -> Job:
    if bool(corpus) == bool(annotation_set):
        raise InputError("Choose one corpus or one annotation set.")
    parameters = {
        "knowledge_id": knowledge.pk,
        "corpus_id": corpus and corpus.pk,
        "set_id": annotation_set and annotation_set.pk,
        "lang": language_code(lang),
        "files": _stash([parses] if parses else []),
    }
    title = f"Map {corpus or annotation_set} with {knowledge}"
    return start_job("kb-map", title, parameters, page=reverse("surveys", args=[knowledge.pk]))


def map_all(
    attempt: Attempt,
    knowledge_id: int,
    corpus_id: int | None,
    set_id: int | None,
    lang: str,
    files: list[str],
) -> dict[str, Any]:
    from metaeval.experiments.knowledge.mapping import fill_survey, map_records

    with _stashed(files) as sources:
        knowledge = _get(Knowledge.objects.all(), knowledge_id)
        subject = (
            _get(complete_corpora(), corpus_id) if corpus_id else _get(complete_sets(), set_id)
        )
        records, total = sentences.records_in(subject, lang)
        knowledge.surveys.filter(job=attempt.job).delete()  # what an earlier attempt left
        survey = Survey.objects.create(knowledge=knowledge, job=attempt.job, title=str(subject))
        fill_survey(
            survey, map_records(knowledge, records, total, _text(sources), attempt.progress)
        )
    _lead_to(attempt, "survey", survey.pk)
    return {"survey": survey.pk, "sentences": survey.sentence_count, "answers": survey.answer_count}


def start_evaluation(
    knowledge: Knowledge, annotation_set: AnnotationSet, parses: UploadedFile | None = None
) -> Job:
    parameters = {
        "knowledge_id": knowledge.pk,
        "set_id": annotation_set.pk,
        "files": _stash([parses] if parses else []),
    }
    title, page = (
        f"Evaluate {knowledge} on {annotation_set}",
        reverse("evaluations", args=[knowledge.pk]),
    )
    return start_job("kb-evaluate", title, parameters, page=page)


def evaluate(attempt: Attempt, knowledge_id: int, set_id: int, files: list[str]) -> dict[str, Any]:
    from metaeval.experiments.knowledge.evaluation import evaluate_knowledge

    with _stashed(files) as sources:
        knowledge, subject = (
            _get(Knowledge.objects.all(), knowledge_id),
            _get(complete_sets(), set_id),
        )
        records = gold_annotations(subject)
        result = evaluate_knowledge(knowledge, records, _text(sources), attempt.progress)
    fields = {"knowledge": knowledge, "title": subject.name, "result": result}
    evaluation, _ = Evaluation.objects.update_or_create(job=attempt.job, defaults=fields)
    _lead_to(attempt, "evaluation", evaluation.pk)
    return {"evaluation": evaluation.pk, **result}


def _get(rows: QuerySet[Any], pk: int | None) -> Any:
    if found := rows.filter(pk=pk).first():
        return found
    raise InputError("What this job was to work on has been deleted.")


def _lead_to(attempt: Attempt, page: str, pk: int) -> None:
    Job.objects.filter(pk=attempt.job.pk).update(page=reverse(page, args=[pk]))


def _text(sources: Sequence[Source]) -> str:
    return "".join(source.read_text() for source in sources)


def _stash(files: Sequence[UploadedFile]) -> list[str]:
    if sum(file.size or 0 for file in files) > MAX_BYTES:
        raise InputError(TOO_LARGE)
    folder = f"uploads/{uuid.uuid4().hex}"
    return [default_storage.save(f"{folder}/{file.name}", file) for file in files]


@contextmanager
def _stashed(files: Sequence[str], encoding: str = "utf-8") -> Iterator[list[Source]]:
    """They are removed afterwards, unless the job is to be tried again."""
    paths = [Path(default_storage.path(file)) for file in files]
    folders = {path.parent for path in paths}
    try:
        with ExitStack() as stack:
            yield [Source(stack.enter_context(p.open("rb")), p.name, encoding) for p in paths]
    except (OperationalError, InterfaceError):
        folders.clear()
        raise
    finally:
        for folder in folders:
            shutil.rmtree(folder, ignore_errors=True)
