"""What all of the API's routes share."""

from typing import Any

from django.db.models import QuerySet
from rest_framework.exceptions import ValidationError
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BaseSerializer, Serializer
from rest_framework.views import exception_handler
from rest_framework.viewsets import GenericViewSet

from metaeval.errors import InputError


class PagedActions(GenericViewSet):
    def paged(self, rows: QuerySet[Any], serializer: type[BaseSerializer[Any]]) -> Response:
        return self.get_paginated_response(serializer(self.paginate_queryset(rows), many=True).data)


class Strict(Serializer):
    # A misspelt field must not be passed over as if the request had worked.
    def validate(self, attrs: Any) -> Any:
        if unknown := set(getattr(self, "initial_data", ())) - set(self.fields):
            raise ValidationError({name: ["There is no such field."] for name in unknown})
        return attrs


def validated(serializer: type[BaseSerializer[Any]], request: Request) -> dict[str, Any]:
    posted = serializer(data=request.data)
    posted.is_valid(raise_exception=True)
    return dict(posted.validated_data)


def handle_exception(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, InputError):
        return Response({"detail": str(error)}, status=400)
    return exception_handler(error, context)
