from django.contrib import admin
from django.urls import include, path

admin.site.site_header = admin.site.site_title = "CDP administration"
admin.site.index_title = "Records"

handler500 = "cdp.operations.failures.server_error"

urlpatterns = [
    # Patterns are tried in order, so those that a crowd waits on come first.
    path("api/", include("cdp.api.urls")),
    path("", include("proctor.urls")),
    path("", include("cdp.classes.urls")),
    path("", include("cdp.pages.urls")),
    path("", include("cdp.transfer.urls")),
    path("", include("cdp.privacy.urls")),
    path("", include("cdp.operations.urls")),
    path("", include("cdp.classes.marking.urls")),
    path("", include("proctor.lab.urls")),
    path("", include("proctor.monitoring.urls")),
    path("", include("scoring.urls")),
    path("", include("datasets.urls")),
    path("", include("criteria.urls")),
    path("", include("items.urls")),
    path("", include("cdp.jobs.urls")),
    path("", include("cdp.rating.urls")),
    path("", include("cdp.connections.urls")),
    path("", include("cdp.accounts.urls")),
    path("admin/", admin.site.urls),
]
