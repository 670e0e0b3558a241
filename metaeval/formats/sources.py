"""Bytes and text from a user's file, within stated limits."""

import bz2
import gzip
import lzma
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import PurePath
from typing import IO, Any

import webencodings

from metaeval.errors import InputError

MAX_MEGABYTES = 200
MAX_BYTES = MAX_MEGABYTES * 2**20
TOO_LARGE = f"The file is over the limit of {MAX_MEGABYTES} MB, counted after decompression."
ENCODINGS = [
    ("utf-8", "Unicode (UTF-8, or UTF-16 from Excel)"),
    ("windows-1252", "Western European (Windows-1252)"),
    ("windows-1250", "Central European (Windows-1250)"),
    ("windows-1251", "Cyrillic (Windows-1251)"),
    ("windows-1256", "Arabic and Persian (Windows-1256)"),
    ("macintosh", "Western European (Mac)"),
    ("gb18030", "Chinese (GB18030)"),
    ("shift_jis", "Japanese (Shift JIS)"),
]
PYTHON_SPELLINGS = {"latin-1": "latin1", "utf-8-sig": "utf-8", "mac-roman": "macintosh"}
DECOMPRESSORS: dict[str, Callable[..., Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
}


@dataclass(frozen=True)
class Source:
    file: IO[bytes]
    name: str
    encoding: str = "utf-8"

    @property
    def suffix(self) -> str:
        """The format's extension: `.csv` for both `a.CSV` and `a.csv.gz`."""
        path = PurePath(self.name.lower())
        return (path.with_suffix("") if path.suffix in DECOMPRESSORS else path).suffix

    @contextmanager
    def unpacked(self) -> Iterator[IO[bytes]]:
        decompress = DECOMPRESSORS.get(PurePath(self.name.lower()).suffix)
        try:
            yield decompress(self.file) if decompress else self.file
        except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
            raise InputError(f"{self.name} is damaged and cannot be unpacked: {error}") from error

    def read_bytes(self, head: int | None = None) -> bytes:
        with self.unpacked() as stream:
            data = stream.read(head or MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise InputError(TOO_LARGE)
        return data

    def read_text(self, head: int | None = None) -> str:
        """The whole text, or what the first `head` bytes hold of it."""
        data = self.read_bytes(head)
        label = PYTHON_SPELLINGS.get(self.encoding.lower(), self.encoding)
        try:
            decoder = webencodings.IncrementalDecoder(label, errors="strict")
            text: str = decoder.decode(data, final=len(data) != head)
        except LookupError as error:
            raise InputError(f"'{self.encoding}' is not a known text encoding.") from error
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            raise InputError(
                f"Line {line} is not {self.encoding} text. Save the file as UTF-8, or name its "
                "encoding (Excel on Windows often writes windows-1252 or windows-1251)."
            ) from error
        if "\0" in text:
            line = text.count("\n", 0, text.index("\0")) + 1
            raise InputError(f"Line {line} holds a zero byte. Save the file as UTF-8 text.")
        return text
