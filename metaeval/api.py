"""What all of the API's routes share."""

from typing import Any

from rest_framework.exceptions import ValidationError
from rest_framework.pagination import PageNumberPagination
from rest_framework.response import Response
from rest_framework.serializers import Serializer
from rest_framework.views import exception_handler

from metaeval.errors import InputError


class Pages(PageNumberPagination):
    page_size = 100
    page_size_query_param = "page_size"
    max_page_size = 1000


class Strict(Serializer):
    # A misspelt field must not be passed over as if the request had worked.
    def validate(self, attrs: Any) -> Any:
        if unknown := set(getattr(self, "initial_data", ())) - set(self.fields):
            raise ValidationError({name: ["There is no such field."] for name in unknown})
        return attrs


def handle_exception(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, InputError):
        return Response({"detail": str(error)}, status=400)
    return exception_handler(error, context)
