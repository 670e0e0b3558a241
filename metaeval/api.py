"""What all of the API's routes share."""

from typing import Any

from rest_framework.pagination import PageNumberPagination
from rest_framework.response import Response
from rest_framework.views import exception_handler

from metaeval.errors import InputError


class Pages(PageNumberPagination):
    page_size = 100
    page_size_query_param = "page_size"
    max_page_size = 1000


def handle_exception(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, InputError):
        return Response({"detail": str(error)}, status=400)
    return exception_handler(error, context)
