"""Plain SQL for hot paths, such as rating and importing, where the ORM took most of the time.

Statements must run on both SQLite and PostgreSQL. Pass JSON columns through `as_json`.
"""

from collections.abc import Mapping, Sequence
from datetime import datetime
from itertools import chain
from typing import Any

import msgspec
from django.db import connection
from django.db.models import Model

MAX_PARAMETERS = 999  # in older SQLite


def execute(statement: str, *parameters: object) -> None:
    with connection.cursor() as cursor:
        cursor.execute(statement, _adapted(parameters))


def insert_rows(model: type[Model], rows: Sequence[Mapping[str, Any]]) -> None:
    """Each row maps the same columns, in the same order, to values."""
    columns = ", ".join(map(connection.ops.quote_name, rows[0]))
    marks = f"({', '.join(['%s'] * len(rows[0]))})"
    size = MAX_PARAMETERS // len(rows[0])
    with connection.cursor() as cursor:
        for chunk in (rows[start : start + size] for start in range(0, len(rows), size)):
            cursor.execute(
                f"INSERT INTO {model._meta.db_table} ({columns}) "
                f"VALUES {', '.join([marks] * len(chunk))}",
                list(chain.from_iterable(row.values() for row in chunk)),
            )


def as_json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def _adapted(parameters: Sequence[object]) -> list:
    adapt = connection.ops.adapt_datetimefield_value
    return [adapt(value) if isinstance(value, datetime) else value for value in parameters]
