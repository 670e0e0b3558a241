"""Rows of an Excel workbook."""

import io
import warnings
import zipfile
from collections.abc import Callable, Iterator
from datetime import datetime, time
from itertools import islice
from typing import Any

from metaeval.errors import InputError
from metaeval.formats.sources import MAX_BYTES, TOO_LARGE

MAX_ROWS = 2**20  # Excel's own limit

# openpyxl warns of styles and extensions that it skips; only the cells matter here.
warnings.filterwarnings("ignore", module="openpyxl")


def read_workbook(data: bytes, is_header: Callable[[list[str]], bool]) -> Iterator[list[str]]:
    import openpyxl  # slow to import, and most files are not workbooks

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(part.file_size for part in archive.infolist()) > MAX_BYTES:
                raise InputError(TOO_LARGE)
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        yield from _rows(_data_sheet(book, is_header))
    except InputError:
        raise
    except Exception as error:  # a damaged workbook fails in many ways, in several parsers
        raise InputError(f"The file is not a readable XLSX workbook: {error}") from error


def _data_sheet(book: Any, is_header: Callable[[list[str]], bool]) -> Any:
    visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    filled = [sheet for sheet in visible if any(map(any, islice(_rows(sheet), 50)))]
    headed = [sheet for sheet in filled if any(map(is_header, islice(_rows(sheet), 50)))]
    candidates = headed or filled or visible
    if len(candidates) > 1 and filled:
        names = ", ".join(f"'{sheet.title}'" for sheet in candidates)
        raise InputError(f"Several sheets hold a table ({names}). Save the right one by itself.")
    return candidates[0]


def _rows(sheet: Any) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # some programs record a wrong size, which would drop rows
    for row in islice(sheet.iter_rows(values_only=True), MAX_ROWS):
        yield [_as_text(value) for value in row]


def _as_text(value: object) -> str:
    from openpyxl.utils.escape import unescape

    match value:
        case None:
            return ""
        case str():
            return unescape(value).replace("\0", "")
        case float() if value.is_integer():
            return str(int(value))
        case datetime() if value.time() == time():
            return value.date().isoformat()
    return str(value)
