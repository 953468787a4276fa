from django.contrib.auth.decorators import login_not_required
from django.urls import URLPattern, URLResolver, include, path, re_path

from cdp.api import views
from cdp.api.v1 import api

app_name = "api"

routes = api.urls[0]
for route in routes:
    assert isinstance(route, URLPattern)
    # Each asks for a token instead of a session.
    login_not_required(route.callback)

urlpatterns: list[URLPattern | URLResolver] = [
    path("v1/", views.to_reference),
    path("v1/docs", views.reference, name="reference"),
    path("v1/", include(routes)),
    re_path("", views.unknown_address),
]
