"""Keeps annotators out of every page and API route that is not marked as open to them."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.utils.deprecation import MiddlewareMixin
from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request

from metaeval.accounts.roles import is_annotator

View = TypeVar("View", bound=Callable[..., Any])


def open_to_annotators(view: View) -> View:
    """For a view function, or an API view's class."""
    view.open_to_annotators = True  # type: ignore[attr-defined]
    return view


class ConfineAnnotators(MiddlewareMixin):
    # Not a permission class of the API, which a route could replace without meaning to.
    def process_view(self, request: HttpRequest, view: Any, *_: Any) -> HttpResponse | None:
        api_view = getattr(view, "cls", None)
        if getattr(api_view or view, "open_to_annotators", False):
            return None
        if api_view:
            if is_annotator(request.user) or is_annotator(_token_owner(request)):
                detail = "An annotator's account reaches only /api/queue/."
                return JsonResponse({"detail": detail}, status=403)
        elif getattr(view, "login_required", True) and is_annotator(request.user):
            if request.path == "/":
                return redirect("queue")
            return render(request, "accounts/confined.html", status=403)
        return None


def _token_owner(request: HttpRequest) -> object:
    with suppress(AuthenticationFailed):  # the route itself then says what is wrong
        if found := TokenAuthentication().authenticate(Request(request)):
            return found[0]
    return None
