"""Small tables with fixed column names."""

from collections.abc import Collection, Iterator

from metaeval.errors import InputError
from metaeval.formats.sources import Source
from metaeval.formats.tables import column_key, read_table


def read_records(
    source: Source, columns: Collection[str], required: Collection[str]
) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row's number and its cells by name. A column that the file lacks reads as empty."""
    table = read_table(source, columns)
    keys = list(map(column_key, table.header))
    for name in columns:
        if (count := keys.count(column_key(name))) > 1 or (not count and name in required):
            raise InputError(
                f"The table needs one column named '{name}'. "
                f"Its columns are: {', '.join(filter(None, table.header))}."
            )
    number = 0
    for number, cells in table.rows:
        by_key = dict(zip(keys, cells, strict=True))
        record = {name: by_key.get(column_key(name), "") for name in columns}
        if empty := [name for name in required if not record[name]]:
            raise InputError(f"Row {number}: the {empty[0]} is empty.")
        yield number, record
    if not number:
        raise InputError("The table has no rows below its header.")
