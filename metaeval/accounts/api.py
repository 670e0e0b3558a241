from django.contrib.auth.models import User
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from metaeval.accounts.roles import annotators, invite_annotator
from metaeval.addresses import full_url
from metaeval.api import Strict, validated


class AnnotatorSerializer(serializers.ModelSerializer):
    class Meta:
        model = User
        fields = ["username", "is_active", "last_login"]


class InvitationSerializer(Strict):
    username = serializers.CharField()
    link = serializers.CharField(read_only=True)


class Annotators(generics.ListAPIView):
    """Accounts that reach only their queue."""

    queryset = annotators()
    serializer_class = AnnotatorSerializer

    @extend_schema(request=InvitationSerializer, responses={201: InvitationSerializer})
    def post(self, request: Request) -> Response:
        """Get the link at which a new or known annotator chooses a password."""
        username = validated(InvitationSerializer, request)["username"]
        link = full_url(invite_annotator(username), request)
        return Response({"username": username, "link": link}, status=201)
