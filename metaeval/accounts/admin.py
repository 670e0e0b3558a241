"""Django's admin, for accounts only: studies have rules that it would bypass."""

from django.contrib.admin import AdminSite
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.models import User

site = AdminSite()
site.site_header = site.site_title = "metaeval accounts"
site.register(User, UserAdmin)
