from django.urls import path

from cdp.connections import views
from cdp.connections.local_model import views as local_views

urlpatterns = [
    path("models/", views.connection_list, name="connections"),
    path("models/new/<slug:provider>/", views.new_connection, name="new_connection"),
    path("models/<int:connection_id>/", views.edit_connection, name="edit_connection"),
    path("models/<int:connection_id>/test/", views.test_connection, name="test_connection"),
    path("models/local/", local_views.local_model_progress, name="local_model_progress"),
    path("models/local/use/", local_views.use_local_model, name="use_local_model"),
    path("models/local/off/", local_views.switch_off_local_model, name="switch_off_local_model"),
]
