"""One lock orders everything that changes who rates what in a study."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection, transaction

from metaeval.studies.loading import first
from metaeval.studies.models import Study


@contextmanager
def locked_study(key: str) -> Iterator[Study]:
    """A transaction, and the study as it stands, which nobody else changes until it ends.

    On SQLite the IMMEDIATE transaction holds the only write lock. PostgreSQL locks the study's
    row, in the mode that lets an import add items meanwhile.
    """
    lock = "FOR NO KEY UPDATE" if connection.vendor == "postgresql" else ""
    with transaction.atomic():
        study = first(Study, f"WHERE key = %s {lock}", key)
        if study is None:
            raise Study.DoesNotExist
        yield study
