"""One lock orders everything that changes who rates what in a study."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db import transaction

from metaeval.studies.models import Study


@contextmanager
def locked_study(**lookup: Any) -> Iterator[Study]:
    """A transaction, and the study as it stands, which nobody else changes until it ends.

    PostgreSQL locks the study's row; `no_key` lets an import add items meanwhile. SQLite ignores
    that clause, but its IMMEDIATE transaction already holds the only write lock.
    """
    with transaction.atomic():
        yield Study.objects.select_for_update(no_key=True).get(**lookup)
