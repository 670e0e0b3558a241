from kb_mapping import syntax
from metaeval.errors import InputError
from metaeval.formats.sources import Source


def read_document(source: Source) -> syntax.Document:
    """A file of axioms or observations."""
    try:
        return syntax.read(source.read_text())
    except InputError as error:
        raise InputError(f"{source.name}: {error}") from error
