from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from metaeval.jobs.api import JobSerializer, job_response
from metaeval.jobs.models import Job
from metaeval.reports.tasks import report_or_job
from metaeval.studies.models import Study


class ReportView(APIView):
    @extend_schema(responses={200: OpenApiTypes.OBJECT, 202: JobSerializer})
    def get(self, request: Request, id: int) -> Response:
        """Means, agreement and tests. A large study gives a job, whose `file` is the report."""
        report = report_or_job(get_object_or_404(Study, pk=id))
        return job_response(request, report) if isinstance(report, Job) else Response(report)
