"""What a study keeps for its way of recruiting."""

from django.db import models

from metaeval.studies.models.studies import Study, new_key


class Invitation(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="invitations", db_index=False)
    participant = models.CharField(max_length=200)
    folded_id = models.TextField()
    key = models.CharField(max_length=40, unique=True, default=new_key)

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(fields=["study", "folded_id"], name="one_invitation_an_id")
        ]


class ProlificStudy(models.Model):
    """A study's twin on Prolific."""

    study = models.OneToOneField(Study, models.CASCADE)
    remote_id = models.CharField(max_length=64, blank=True)
    status = models.CharField(max_length=40, blank=True)
    places = models.PositiveIntegerField(default=0)
    # Rises before each confirmed request, so that one confirmation sends one request.
    requests_sent = models.PositiveIntegerField(default=0)
    statuses = models.JSONField(default=dict)  # how many submissions have each
    strangers = models.PositiveIntegerField(default=0)  # await review, but have no rater here
    tried_at = models.DateTimeField(null=True)
    synced_at = models.DateTimeField(null=True)
    error = models.TextField(blank=True)
