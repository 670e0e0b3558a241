from django.urls import include, path
from rest_framework.routers import SimpleRouter

from metaeval.reports import api, views

router = SimpleRouter(use_regex_path=False)
router.register("analyses", api.AnalysisViewSet, basename="api-analysis")

urlpatterns = [
    path("studies/<int:study_id>/verdict/", views.verdict, name="verdict"),
    path("studies/<int:study_id>/verdict/file/", views.download_study, name="verdict-file"),
    path("analyses/", views.analysis_list, name="analyses"),
    path("analyses/<int:analysis_id>/", views.analysis, name="analysis"),
    path("analyses/<int:analysis_id>/delete/", views.delete_analysis, name="analysis-delete"),
    path("planner/", views.planner, name="planner"),
    path("planner/pilot/", views.pilot, name="planner-pilot"),
    path("api/studies/<int:id>/report/", api.ReportView.as_view()),
    path("api/studies/<int:id>/renderings/", api.StudyRenderingView.as_view()),
    path("api/plan/", api.PlanView.as_view()),
    path("api/plan/pilot/", api.PilotView.as_view()),
    path("api/", include(router.urls)),
]
