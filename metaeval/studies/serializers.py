"""The shapes of the studies API."""

from typing import Any

import msgspec
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from metaeval.addresses import full_url
from metaeval.api import Strict
from metaeval.formats.columns import Columns
from metaeval.studies.criteria import Criterion
from metaeval.studies.editing import SETTINGS, WORDING
from metaeval.studies.exporting import Table
from metaeval.studies.importing import ImportOptions
from metaeval.studies.models import Batch, Item, Rater, Study


def schema_of(struct: type) -> dict[str, Any]:
    schema = msgspec.json.schema_components([struct])[1][struct.__name__]
    for part in schema["properties"].values():
        part.pop("propertyNames", None)  # OpenAPI 3.0 lacks it
    return {key: value for key, value in schema.items() if value}


@extend_schema_field({"type": "array", "items": schema_of(Criterion)})
class CriteriaField(serializers.JSONField):
    pass


@extend_schema_field(schema_of(Columns))
class ColumnsField(serializers.JSONField):
    def to_internal_value(self, data: Any) -> Any:
        try:
            return msgspec.convert(super().to_internal_value(data), Columns)
        except msgspec.ValidationError as error:
            raise serializers.ValidationError(str(error)) from error


class StudySerializer(Strict, serializers.ModelSerializer):
    criteria = CriteriaField(required=False)
    link = serializers.SerializerMethodField(help_text="Raters add `?participant=` and their ID.")

    class Meta:
        model = Study
        fields = ["id", "state", "link", *SETTINGS, *WORDING, "simulated", "created_at"]
        read_only_fields = ["simulated", "created_at"]

    def get_link(self, study: Study) -> str:
        return full_url(study.raters_path, self.context["request"])


class ImportSerializer(Strict):
    file = serializers.FileField(help_text="Outputs as CSV, TSV, XLSX or JSON Lines.")
    columns = ColumnsField(required=False, help_text="Those left out are found by their names.")
    encoding = serializers.CharField(default="utf-8")
    language = serializers.CharField(default="en")
    keep_form = serializers.BooleanField(
        default=False,
        help_text="Show casing and spacing as they are, even if they reveal a system.",
    )

    def import_options(self) -> ImportOptions:
        names = ImportOptions.__struct_fields__
        return ImportOptions(**{k: v for k, v in self.validated_data.items() if k in names})


class NewStudySerializer(ImportSerializer, serializers.ModelSerializer):
    criteria = CriteriaField(required=False)

    class Meta:
        model = Study
        fields = [
            "file",
            "columns",
            "encoding",
            "language",
            "keep_form",
            "state",
            *SETTINGS,
            *WORDING,
        ]

    def study_fields(self) -> dict[str, Any]:
        return {k: v for k, v in self.validated_data.items() if k in ("state", *SETTINGS, *WORDING)}


class ExportSerializer(Strict):
    table = serializers.ChoiceField(Table.choices, default=Table.RATINGS.value)


class ProgressSerializer(serializers.Serializer):
    items = serializers.IntegerField()
    complete_items = serializers.IntegerField()
    answers_wanted = serializers.IntegerField()
    answers = serializers.IntegerField(help_text="One rater's scores for one item, if they count.")
    uncounted_answers = serializers.IntegerField()
    in_progress = serializers.IntegerField()
    ratings = serializers.IntegerField(help_text="Scores that count, once for each distinct text.")
    raters = serializers.IntegerField()
    finished_raters = serializers.IntegerField()
    raters_needed = serializers.IntegerField()


class BatchSerializer(serializers.ModelSerializer):
    class Meta:
        model = Batch
        fields = [
            "filename",
            "item_count",
            "systems",
            "notes",
            "giveaways",
            "keep_form",
            "created_at",
        ]


class ItemSerializer(serializers.ModelSerializer):
    shown = serializers.DictField(child=serializers.CharField())

    class Meta:
        model = Item
        fields = ["key", "prompt", "verb", "language", "outputs", "shown", "answers"]


class RaterSerializer(serializers.ModelSerializer):
    class Meta:
        model = Rater
        fields = ["participant", "code", "answers", "consented_at", "finished_at"]
