from django.urls import path

from cdp.operations.healthz import healthz

urlpatterns = [
    path("healthz", healthz, name="healthz"),
]
