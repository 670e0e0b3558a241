from django.urls import path

from metaeval.jobs import views

urlpatterns = [
    path("", views.job_list, name="jobs"),
    path("<int:job_id>/", views.job_page, name="job"),
    path("<int:job_id>/cancel/", views.cancel, name="job-cancel"),
    path("<int:job_id>/file/", views.download, name="job-file"),
]
