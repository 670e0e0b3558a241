from django.urls import path

from metaeval.studies.rating import views

urlpatterns = [
    path("<slug:key>/", views.arrive, name="arrive"),
    path("<slug:key>/<token>/", views.rate, name="rate"),
]
