from django.contrib.auth.views import LogoutView
from django.urls import path

from metaeval.accounts import api, views
from metaeval.accounts.confinement import open_to_annotators

urlpatterns = [
    path("welcome/<key>/", views.welcome, name="welcome"),
    path("welcome/<uidb64>/<token>/", views.Join.as_view(), name="join"),
    path("sign-in/", views.SignIn.as_view(), name="sign-in"),
    path("sign-out/", open_to_annotators(LogoutView.as_view()), name="sign-out"),
    path("account/", views.account, name="account"),
    path("annotators/", views.annotator_list, name="annotators"),
    path("api/annotators/", api.Annotators.as_view()),
]
