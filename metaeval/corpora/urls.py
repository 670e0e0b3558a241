from django.urls import path

from metaeval.corpora import views

urlpatterns = [
    path("", views.corpus_list, name="corpora"),
    path("<int:corpus_id>/", views.corpus_page, name="corpus"),
    path("<int:corpus_id>/delete/", views.delete, name="corpus-delete"),
]
