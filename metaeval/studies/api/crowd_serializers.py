"""The shapes of the API for recruitment, quality control and pay."""

from typing import Any

from rest_framework import serializers

from metaeval.addresses import full_url
from metaeval.api import Strict
from metaeval.studies.membership import ACTIONS
from metaeval.studies.models import Control, Decision, Invitation, ProlificStudy
from metaeval.studies.options import MAX_PLACES
from metaeval.studies.platforms.invitations import invitation_path
from metaeval.studies.prolific import spending


def money(**options: Any) -> serializers.DecimalField:
    return serializers.DecimalField(None, 2, **options)


class RaterSerializer(serializers.Serializer):
    participant = serializers.CharField(source="rater.participant")
    code = serializers.CharField()
    answers = serializers.IntegerField(source="rater.answers")
    consented_at = serializers.DateTimeField(source="rater.consented_at")
    finished_at = serializers.DateTimeField(source="rater.finished_at", allow_null=True)
    state = serializers.CharField()
    excluded = serializers.BooleanField(source="rater.excluded")
    counted = serializers.IntegerField()
    withdrawal = serializers.CharField(
        source="rater.withdrawal", help_text="Empty, `pending` or `confirmed`."
    )
    background = serializers.DictField()
    active_seconds = serializers.FloatField(source="rater.seconds")
    attention_checks = serializers.IntegerField(source="checks.attention")
    failed_attention = serializers.IntegerField(source="checks.failed_attention")
    gold_items = serializers.IntegerField(source="checks.gold")
    failed_gold = serializers.IntegerField(source="checks.failed_gold")
    sameness = serializers.FloatField(allow_null=True)
    agreement = serializers.FloatField(allow_null=True)
    flags = serializers.DictField(help_text="Reasons, by kind. `assess` brings them up to date.")


class NewDecisionSerializer(Strict):
    rater = serializers.CharField(help_text="Their ID.")
    action = serializers.ChoiceField(ACTIONS)
    reason = serializers.CharField(default="", allow_blank=True)


class DecisionSerializer(serializers.ModelSerializer):
    rater = serializers.CharField(source="rater.participant", allow_null=True)

    class Meta:
        model = Decision
        fields = ["made_at", "action", "rater", "by", "reason"]


class FileSerializer(Strict):
    file = serializers.FileField()
    encoding = serializers.CharField(default="utf-8")


class NewControlsSerializer(FileSerializer):
    file = serializers.FileField(required=False)
    metaphor = serializers.BooleanField(default=False, help_text="Use the ready-made ones.")

    def validate(self, attrs: Any) -> Any:
        if attrs["metaphor"] == ("file" in attrs):
            raise serializers.ValidationError("Send either a file or metaphor=true.")
        return super().validate(attrs)


class ControlSerializer(serializers.ModelSerializer):
    class Meta:
        model = Control
        fields = ["kind", "key", "prompt", "verb", "texts"]


class NamesSerializer(Strict):
    names = serializers.ListField(child=serializers.CharField())


class PersonalLinkSerializer(serializers.ModelSerializer):
    link = serializers.SerializerMethodField()

    class Meta:
        model = Invitation
        fields = ["participant", "link"]

    def get_link(self, invitation: Invitation) -> str:
        return full_url(invitation_path(invitation.study, invitation), self.context["request"])


class PayLineSerializer(serializers.Serializer):
    rater = serializers.CharField(source="rater.participant")
    submission = serializers.CharField(source="rater.submission")
    platform_status = serializers.CharField(source="rater.platform_status")
    standing = serializers.CharField()
    reward = money()
    bonus = money()
    total = money()
    bonus_due = money()
    note = serializers.CharField()


class PayListSerializer(serializers.Serializer):
    currency = serializers.CharField()
    median_minutes = serializers.FloatField(allow_null=True)
    hourly_rate = money(allow_null=True)
    minimum_hourly = money(allow_null=True)
    top_up = money()
    cost_so_far = money()
    cost_to_finish = money()
    raters_to_finish = serializers.IntegerField()
    bonuses_due = money()
    confirmation = serializers.CharField(help_text="Send it to `bonuses-paid` once you have paid.")


class ConfirmationSerializer(Strict):
    confirmation = serializers.CharField()


class ConnectSerializer(Strict):
    token = serializers.CharField(write_only=True)
    remote_id = serializers.CharField(default="", help_text="Of a study made on Prolific's site.")


class PlacesSerializer(Strict):
    places = serializers.IntegerField(min_value=1, max_value=MAX_PLACES, default=None)


class SpendSerializer(PlacesSerializer):
    action = serializers.ChoiceField(spending.ACTIONS)
    confirmation = serializers.CharField(default="", help_text="Without it, nothing is sent.")


class OfferSerializer(serializers.Serializer):
    summary = serializers.CharField()
    confirmation = serializers.CharField()
    sent = serializers.BooleanField()


class ProlificSerializer(serializers.ModelSerializer):
    class Meta:
        model = ProlificStudy
        fields = ["remote_id", "status", "places", "statuses", "strangers", "synced_at", "error"]
