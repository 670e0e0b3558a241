from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import mixins
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from metaeval.api import validated
from metaeval.jobs.api import JobSerializer, job_response
from metaeval.studies import editing
from metaeval.studies.api import serializers
from metaeval.studies.api.crowds import PlatformActions, RaterActions
from metaeval.studies.models import Study
from metaeval.studies.progress import study_progress
from metaeval.studies.quality.findings import agreement_warning
from metaeval.studies.tasks import start_export
from metaeval.studies.uploads import keep_upload, start_import


class StudyViewSet(
    RaterActions,
    PlatformActions,
    mixins.ListModelMixin,
    mixins.RetrieveModelMixin,
    mixins.DestroyModelMixin,
):
    """Rating studies."""

    queryset = Study.objects.all()
    serializer_class = serializers.StudySerializer
    lookup_value_converter = "int"

    @extend_schema(
        request={"multipart/form-data": serializers.NewStudySerializer},
        responses={202: JobSerializer},
    )
    def create(self, request: Request) -> Response:
        """Create a study from a file of outputs. The finished job's result names the study."""
        posted = serializers.NewStudySerializer(data=request.data)
        posted.is_valid(raise_exception=True)
        return self._import(posted, None, posted.study_fields())

    def partial_update(self, request: Request, pk: int) -> Response:
        """Change settings, wording or options, or set `state` to open, paused or closed."""
        study = self.get_object()
        posted = self.get_serializer(study, data=request.data, partial=True)
        posted.is_valid(raise_exception=True)
        changed = editing.update_study(study, **posted.validated_data)
        return Response(self.get_serializer(changed).data)

    def perform_destroy(self, instance: Study) -> None:
        editing.delete_study(instance)

    @extend_schema(responses=serializers.ProgressSerializer)
    @action(detail=True)
    def progress(self, request: Request, pk: int) -> Response:
        """How far the study has come."""
        study = self.get_object()
        progress = vars(study_progress(study)) | {"agreement_warning": agreement_warning(study)}
        return Response(serializers.ProgressSerializer(progress).data)

    @extend_schema(responses=serializers.ItemSerializer(many=True))
    @action(detail=True)
    def items(self, request: Request, pk: int) -> Response:
        """The items, with their outputs as imported and as shown."""
        return self.paged(self.get_object().items.order_by("pk"), serializers.ItemSerializer)

    @extend_schema(
        request={"multipart/form-data": serializers.ImportSerializer},
        responses={202: JobSerializer},
    )
    @items.mapping.post
    def add_items(self, request: Request, pk: int) -> Response:
        """Add the items of a file of outputs."""
        study = self.get_object()
        posted = serializers.ImportSerializer(data=request.data)
        posted.is_valid(raise_exception=True)
        return self._import(posted, study, {})

    @extend_schema(responses=serializers.BatchSerializer(many=True))
    @action(detail=True)
    def imports(self, request: Request, pk: int) -> Response:
        """The imported files, and what was noticed in each."""
        return self.paged(self.get_object().batches.all(), serializers.BatchSerializer)

    @extend_schema(request=serializers.ExportSerializer, responses={202: JobSerializer})
    @action(detail=True, methods=["post"])
    def exports(self, request: Request, pk: int) -> Response:
        """Write a table as CSV. The finished job's `file` is its address."""
        table = validated(serializers.ExportSerializer, request)["table"]
        return job_response(request, start_export(self.get_object(), table))

    def _import(
        self, posted: serializers.ImportSerializer, study: Study | None, new_study: dict[str, Any]
    ) -> Response:
        upload = keep_upload(posted.validated_data["file"], study)
        return job_response(self.request, start_import(upload, posted.import_options(), new_study))
