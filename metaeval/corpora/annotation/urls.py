from django.urls import include, path
from rest_framework.routers import SimpleRouter

from metaeval.corpora.annotation import api, queue_api, queue_views, views

routes = SimpleRouter(use_regex_path=False)
routes.register("annotation-sets", api.AnnotationSetViewSet, basename="api-annotation-set")
routes.register("concepts", api.ConceptViewSet, basename="api-concept")
routes.register("queue", queue_api.QueueViewSet, basename="api-queue")

set_patterns = [
    path("", views.overview, name="annotation-set"),
    path("add/", views.add, name="annotation-add"),
    path("sentences/", views.sentence_list, name="annotation-sentences"),
    path("sentences/<int:number>/", views.sentence_page, name="annotation-sentence"),
    path("disputes/", views.disputes, name="annotation-disputes"),
    path("disputes/after/<int:after>/", views.disputes, name="annotation-disputes"),
    path("agreement/", views.agreement_page, name="annotation-agreement"),
    path("settings/", views.settings_page, name="annotation-settings"),
    path("delete/", views.delete, name="annotation-delete"),
    path("export/<slug:content>.<slug:kind>", views.export, name="annotation-export"),
]

urlpatterns = [
    path("annotations/", views.set_list, name="annotation-sets"),
    path("annotations/<int:set_id>/", include(set_patterns)),
    path("concepts/", views.concept_list, name="concepts"),
    path("concepts/<int:concept_id>/", views.concept_page, name="concept"),
    path("queue/", queue_views.queue, name="queue"),
    path("queue/<int:set_id>/", queue_views.editor, name="annotate"),
    path("queue/<int:set_id>/<int:number>/", queue_views.editor, name="annotate"),
    path("queue/<int:set_id>/answers/", queue_views.own_answers, name="own-answers"),
    path("api/", include(routes.urls)),
]
