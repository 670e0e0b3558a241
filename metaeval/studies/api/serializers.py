"""The shapes of the studies API."""

from typing import Any

import msgspec
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from metaeval.api import Strict
from metaeval.formats.columns import Columns
from metaeval.studies.criteria import Criterion
from metaeval.studies.editing import PLAN, SETTINGS, WORDING
from metaeval.studies.exporting import Table
from metaeval.studies.importing import ImportOptions
from metaeval.studies.models import Batch, Item, Study
from metaeval.studies.options import GROUPS
from metaeval.studies.platforms import raters_link

EDITABLE = ("state", *SETTINGS, *WORDING, *PLAN, *GROUPS)


def schema_of(struct: type) -> dict[str, Any]:
    """In the dialect of OpenAPI 3.0, with no references."""
    parts = msgspec.json.schema_components([struct], ref_template="{name}")[1]

    def inlined(node: Any) -> Any:
        if not isinstance(node, dict):
            return node
        node = parts.get(node.get("$ref", ""), {}) | node
        if "anyOf" in node:
            node = node["anyOf"][0] | node | {"nullable": True}
        lacking = ("$ref", "anyOf", "propertyNames")
        return {k: inlined(v) for k, v in node.items() if k not in lacking and v not in ([], None)}

    schema: dict[str, Any] = inlined(parts[struct.__name__])
    return schema


def options_field(group: str) -> serializers.Field:
    @extend_schema_field(schema_of(GROUPS[group]))
    class OptionsField(serializers.JSONField):
        def to_representation(self, value: Any) -> Any:
            return msgspec.to_builtins(value)

    return OptionsField(required=False, help_text="Options that are left out stay as they are.")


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


class StudyFields(Strict, serializers.ModelSerializer):
    criteria = CriteriaField(required=False)
    recruitment = options_field("recruitment")
    quality = options_field("quality")
    exclusion = options_field("exclusion")
    pay = options_field("pay")


class StudySerializer(StudyFields):
    link = serializers.SerializerMethodField(help_text="On an open link, add `?participant=ID`.")

    class Meta:
        model = Study
        fields = ["id", "link", *EDITABLE, "simulated", "created_at"]
        read_only_fields = ["simulated", "created_at"]

    def get_link(self, study: Study) -> str:
        return raters_link(study, self.context["request"])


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


class NewStudySerializer(ImportSerializer, StudyFields):
    class Meta:
        model = Study
        fields = ["file", "columns", "encoding", "language", "keep_form", *EDITABLE]

    def study_fields(self) -> dict[str, Any]:
        return {k: v for k, v in self.validated_data.items() if k in EDITABLE}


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
    agreement_warning = serializers.CharField(help_text="Empty unless agreement is near zero.")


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
