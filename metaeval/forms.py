"""What the dashboard's forms share."""

from collections.abc import Iterator
from contextlib import contextmanager

from django import forms

from metaeval.errors import InputError


class ManyFiles(forms.FileInput):
    allow_multiple_selected = True


@contextmanager
def errors_on(form: forms.BaseForm) -> Iterator[None]:
    """An InputError inside shows at the top of the form."""
    try:
        yield
    except InputError as error:
        form.add_error(None, str(error))
