"""The first account, and API tokens."""

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.crypto import salted_hmac
from rest_framework.authtoken.models import Token


def welcome_key() -> str | None:
    """The secret in the link that creates the first account; None once a researcher has one."""
    if User.objects.filter(annotator=None).exists():
        return None
    return salted_hmac("first account", "", algorithm="sha256").hexdigest()[:32]


@transaction.atomic
def replace_token(user: User) -> str:
    Token.objects.filter(user=user).delete()
    return Token.objects.create(user=user).key
