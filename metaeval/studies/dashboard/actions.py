"""What the dashboard's forms and buttons share."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django import forms
from django.contrib import messages
from django.core.files.uploadedfile import UploadedFile
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from metaeval.errors import InputError
from metaeval.formats.sources import Source
from metaeval.forms import errors_on
from metaeval.studies import editing
from metaeval.studies.models import Study
from metaeval.studies.uploads import source_of

Action = Callable[..., str | HttpResponse]


def button(page: str) -> Callable[[Action], Callable[..., HttpResponse]]:
    """An action takes the study, and returns what to say on the study's `page`, or a response."""

    def decorate(action: Action) -> Callable[..., HttpResponse]:
        @require_POST
        @wraps(action)
        def view(request: HttpRequest, study_id: int, **arguments: Any) -> HttpResponse:
            try:
                outcome = action(request, get_object_or_404(Study, pk=study_id), **arguments)
            except InputError as error:
                messages.error(request, str(error))
            else:
                if isinstance(outcome, HttpResponse):
                    return outcome
                if outcome:
                    messages.success(request, outcome)
            return redirect(page, study_id)

        return view

    return decorate


def save(request: HttpRequest, study: Study, form: forms.Form, what: str, /, **fields: Any) -> bool:
    """Returns whether the study was changed. If not, the form says why."""
    with errors_on(form):
        editing.update_study(study, **fields)
        messages.success(request, f"The {what} saved.")
        return True
    return False


def posted_source(request: HttpRequest) -> Source:
    file = request.FILES.get("file")
    if not isinstance(file, UploadedFile):
        raise InputError("Choose a file first.")
    return source_of(file, request.POST.get("encoding") or "utf-8")
