from django.urls import include, path
from rest_framework.routers import SimpleRouter

from metaeval.experiments.detection import api, views

routes = SimpleRouter(use_regex_path=False)
routes.register("detectors", api.DetectorViewSet, basename="api-detector")
routes.register("taggings", api.TaggingViewSet, basename="api-tagging")

urlpatterns = [
    path("detectors/", views.detector_list, name="detectors"),
    path("detectors/<int:detector_id>/", views.overview, name="detector"),
    path("detectors/<int:detector_id>/delete/", views.delete, name="detector-delete"),
    path("detectors/<int:detector_id>/taggings/", views.tagging_list, name="taggings"),
    path("taggings/<int:tagging_id>/", views.tagging_page, name="tagging"),
    path("taggings/<int:tagging_id>/export/", views.tagging_export, name="tagging-export"),
    path("taggings/<int:tagging_id>/delete/", views.tagging_delete, name="tagging-delete"),
    path("taggings/<int:tagging_id>/relearn/", views.relearn, name="tagging-relearn"),
    path("api/", include(routes.urls)),
]
