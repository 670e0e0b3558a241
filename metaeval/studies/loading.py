"""One row as a model, on the raters' path.

Django's `raw` works out how to convert each column on every call, which took longer than the query.
"""

from functools import cache
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Model

M = TypeVar("M", bound=Model)


def first(model: type[M], clauses: str, *parameters: object) -> M | None:
    """`clauses` follow `SELECT ... FROM table`, and must run on both SQLite and PostgreSQL."""
    connection = connections[DEFAULT_DB_ALIAS]
    select, names, conversions = _plan(model)
    with connection.cursor() as cursor:
        cursor.execute(f"{select} {clauses}", parameters)  # type: ignore[arg-type]
        rows = cursor.fetchall()
    if not rows:
        return None
    values = list(rows[0])
    for at, convert, column in conversions:
        values[at] = convert(values[at], column, connection)
    return model.from_db(DEFAULT_DB_ALIAS, names, values)


@cache
def _plan(model: type[Model]) -> tuple[str, list[str], list[tuple[int, Any, Any]]]:
    connection, table = connections[DEFAULT_DB_ALIAS], model._meta.db_table
    fields: Any = model._meta.concrete_fields
    columns = [field.get_col(table) for field in fields]
    conversions = [
        (at, convert, column)
        for at, column in enumerate(columns)
        for convert in connection.ops.get_db_converters(column)
        + column.get_db_converters(connection)
    ]
    quoted = ", ".join(connection.ops.quote_name(field.column) for field in fields)
    return f"SELECT {quoted} FROM {table}", [field.attname for field in fields], conversions
