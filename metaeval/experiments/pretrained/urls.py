from django.urls import path

from metaeval.experiments.pretrained import api, views

urlpatterns = [
    path("write/", views.write, name="write"),
    path("write/<int:job_id>/", views.written, name="written"),
    path("api/write/", api.write, name="api-write"),
    path("api/write/<int:job_id>/study/", api.study, name="api-written-study"),
]
