from django.contrib.auth.models import User
from django.db import models


class Annotator(models.Model):
    """Confines an account to its queue. An account without this row is a researcher's."""

    user = models.OneToOneField(User, models.CASCADE, primary_key=True, related_name="annotator")


class SignInAttempts(models.Model):
    # A keyed hash of the name, as people sometimes type their password there.
    key = models.CharField(max_length=64, primary_key=True)
    count = models.PositiveIntegerField(default=0)
    since = models.DateTimeField(db_index=True)
