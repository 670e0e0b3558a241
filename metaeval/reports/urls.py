from django.urls import path

from metaeval.reports import views
from metaeval.reports.api import ReportView

urlpatterns = [
    path("studies/<int:study_id>/verdict/", views.verdict, name="verdict"),
    path("api/studies/<int:id>/report/", ReportView.as_view()),
]
