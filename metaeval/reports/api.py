from dataclasses import fields
from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView
from rest_framework.viewsets import GenericViewSet

from metaeval.api import Strict, validated
from metaeval.errors import InputError
from metaeval.jobs.api import JobSerializer, job_response
from metaeval.jobs.models import Job, JobState
from metaeval.reports import asking
from metaeval.reports.analysis import options_from
from metaeval.reports.collection import record_look
from metaeval.reports.inputs import MAX_SEED, Settings
from metaeval.reports.renderings import FORMATS
from metaeval.stats.planning import Question, plan
from metaeval.studies.models import Study

REPORT_OR_JOB = {200: OpenApiTypes.OBJECT, 202: JobSerializer}
FIELD_KINDS: dict[Any, Any] = {
    int: serializers.IntegerField,
    float: serializers.FloatField,
    bool: serializers.BooleanField,
}


def seed_field(**options: Any) -> serializers.IntegerField:
    return serializers.IntegerField(min_value=0, max_value=MAX_SEED, **options)


class ReportSettingsSerializer(Strict):
    mixed_model = serializers.BooleanField(default=False)
    seed = seed_field(default=0)
    tests = serializers.BooleanField(
        default=True, help_text="Without tests there is no p-value, and no look is recorded."
    )


class RenderingSerializer(Strict):
    format = serializers.ChoiceField(list(FORMATS))


class StudyRenderingSerializer(RenderingSerializer):
    mixed_model = serializers.BooleanField(default=False)
    seed = seed_field(default=0)


class NewAnalysisSerializer(Strict):
    files = serializers.ListField(child=serializers.FileField(), allow_empty=False)
    metrics = serializers.FileField(default=None)
    name = serializers.CharField(max_length=100, required=False)
    encoding = serializers.CharField(required=False)
    columns = serializers.ListField(
        child=serializers.CharField(), default=list, help_text="ROLE=NAME"
    )
    exclude = serializers.ListField(child=serializers.CharField(), default=list)
    lowest = serializers.FloatField(required=False)
    highest = serializers.FloatField(required=False)
    primary_criterion = serializers.CharField(required=False)
    primary_system = serializers.CharField(required=False)
    mixed_model = serializers.BooleanField(default=False)
    seed = seed_field(required=False)


class QuestionSerializer(Strict):
    def get_fields(self) -> dict[str, Any]:
        return {
            asked.name: FIELD_KINDS[asked.type](
                default=asked.default, help_text="{label}. {hint}".format(**asked.metadata)
            )
            for asked in fields(Question)
        }


class PilotSerializer(Strict):
    study = serializers.PrimaryKeyRelatedField(queryset=Study.objects.all(), default=None)
    analysis = serializers.PrimaryKeyRelatedField(queryset=asking.analyses(), default=None)
    criterion = serializers.CharField(default="", help_text="By default the primary or noisiest.")


def from_query(serializer: type[serializers.Serializer[Any]], request: Request) -> dict[str, Any]:
    asked = serializer(data=request.query_params.dict())
    asked.is_valid(raise_exception=True)
    return dict(asked.validated_data)


class ReportView(APIView):
    @extend_schema(parameters=[ReportSettingsSerializer], responses=REPORT_OR_JOB)
    def get(self, request: Request, id: int) -> Response:
        """Means, agreement and tests. A large study gives a job, whose `file` is the report.

        Asking for tests while the study collects ratings is recorded, and its reports say so.
        """
        settings = Settings(**from_query(ReportSettingsSerializer, request))
        study = get_object_or_404(Study, pk=id)
        if settings.tests:
            record_look(study)  # the report may be one that a job made before
        report = asking.report_or_job(study, settings)
        return job_response(request, report) if isinstance(report, Job) else Response(report)


class StudyRenderingView(APIView):
    @extend_schema(request=StudyRenderingSerializer, responses={202: JobSerializer})
    def post(self, request: Request, id: int) -> Response:
        """The report in any format, as a job's `file`."""
        study, asked = get_object_or_404(Study, pk=id), validated(StudyRenderingSerializer, request)
        format_name = asked.pop("format")
        return job_response(request, asking.render_study(study, Settings(**asked), format_name))


class AnalysisViewSet(
    mixins.ListModelMixin, mixins.RetrieveModelMixin, mixins.DestroyModelMixin, GenericViewSet
):
    """Reports on ratings that were made elsewhere. Each is a job, and has the job's id."""

    queryset = asking.analyses()
    serializer_class = JobSerializer
    lookup_value_converter = "int"

    @extend_schema(
        request={"multipart/form-data": NewAnalysisSerializer}, responses={202: JobSerializer}
    )
    def create(self, request: Request) -> Response:
        """Analyse tables, Mechanical Turk batch files or a replication archive."""
        asked = validated(NewAnalysisSerializer, request)
        files, metrics = asked.pop("files"), asked.pop("metrics")
        return job_response(request, asking.start_analysis(files, options_from(**asked), metrics))

    def perform_destroy(self, instance: Job) -> None:
        asking.delete_analysis(instance)

    @extend_schema(responses=REPORT_OR_JOB)
    @action(detail=True)
    def report(self, request: Request, pk: int) -> Response:
        """The report, or its job while that runs."""
        job = self.get_object()
        if job.state == JobState.DONE:
            return Response(asking.read_report(job))
        if job.is_over:
            raise InputError(job.error or "The analysis was cancelled.")
        return job_response(request, job)

    @extend_schema(request=RenderingSerializer, responses={202: JobSerializer})
    @action(detail=True, methods=["post"])
    def renderings(self, request: Request, pk: int) -> Response:
        """The report in any format, as a job's `file`."""
        format_name = validated(RenderingSerializer, request)["format"]
        return job_response(request, asking.render_analysis(self.get_object(), format_name))


class PlanView(APIView):
    @extend_schema(parameters=[QuestionSerializer], responses=OpenApiTypes.OBJECT)
    def get(self, request: Request) -> Response:
        """The cheapest design for a wanted power, and power against cost."""
        return Response(plan(Question(**from_query(QuestionSerializer, request))))


class PilotView(APIView):
    @extend_schema(request=PilotSerializer, responses={202: JobSerializer})
    def post(self, request: Request) -> Response:
        """The SDs of a study or an analysis. The job's result has a `question` to plan with."""
        asked = validated(PilotSerializer, request)
        if bool(asked["study"]) == bool(asked["analysis"]):
            raise InputError("Give either a study or an analysis.")
        job = asking.start_pilot(asked["study"] or asked["analysis"], asked["criterion"])
        return job_response(request, job)
