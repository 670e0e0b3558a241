from collections.abc import Iterator
from contextlib import contextmanager

from generation.errors import GenerationError
from kb_mapping.errors import MappingError
from metaeval.errors import InputError


@contextmanager
def plain_errors() -> Iterator[None]:
    """The two libraries' errors, as the kind that every door shows."""
    try:
        yield
    except (GenerationError, MappingError) as error:
        raise InputError(str(error)) from error
