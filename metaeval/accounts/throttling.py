"""A limit on guessing passwords. It counts by account name, so that no address is stored."""

import math
from datetime import timedelta
from typing import Any

from django.contrib.admin.forms import AdminAuthenticationForm
from django.contrib.auth.forms import AuthenticationForm
from django.core.exceptions import ValidationError
from django.db.models import F
from django.utils import timezone
from django.utils.crypto import salted_hmac

from metaeval.accounts.models import SignInAttempts

MAX_ATTEMPTS = 10
WINDOW = timedelta(minutes=15)


def _key(username: str) -> str:
    return salted_hmac("sign-in", username, algorithm="sha256").hexdigest()


def _count_attempt(username: str) -> None:
    """Counted before the password is checked, so that attempts made at once cannot slip past."""
    now = timezone.now()
    SignInAttempts.objects.filter(since__lte=now - WINDOW).delete()
    attempts, _ = SignInAttempts.objects.get_or_create(key=_key(username), defaults={"since": now})
    allowed = SignInAttempts.objects.filter(pk=attempts.pk, count__lt=MAX_ATTEMPTS)
    if not allowed.update(count=F("count") + 1) and (left := _waiting_time(attempts.pk)):
        minutes = math.ceil(left.total_seconds() / 60)
        raise ValidationError(f"Too many attempts for this name. Try again in {minutes} min.")


def _waiting_time(key: str) -> timedelta | None:
    """None if a sign-in has just cleared the count."""
    attempts = SignInAttempts.objects.filter(pk=key).first()
    return attempts.since + WINDOW - timezone.now() if attempts else None


def forget_attempts(username: str) -> None:
    SignInAttempts.objects.filter(pk=_key(username)).delete()


class SignInForm(AuthenticationForm):
    def clean(self) -> dict[str, Any]:
        username = self.cleaned_data.get("username")
        if not (username and self.cleaned_data.get("password")):
            return self.cleaned_data
        _count_attempt(username)
        cleaned = super().clean()
        forget_attempts(username)
        return cleaned


class AdminSignInForm(SignInForm, AdminAuthenticationForm):
    pass
