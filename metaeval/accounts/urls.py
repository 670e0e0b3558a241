from django.contrib.auth.views import LogoutView
from django.urls import path

from metaeval.accounts import views

urlpatterns = [
    path("welcome/<key>/", views.welcome, name="welcome"),
    path("sign-in/", views.SignIn.as_view(), name="sign-in"),
    path("sign-out/", LogoutView.as_view(), name="sign-out"),
    path("account/", views.account, name="account"),
]
