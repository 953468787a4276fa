from django.urls import path

from cdp.connections import views

urlpatterns = [
    path("models/", views.connection_list, name="connections"),
    path("models/new/<slug:provider>/", views.new_connection, name="new_connection"),
    path("models/<int:connection_id>/", views.edit_connection, name="edit_connection"),
    path("models/<int:connection_id>/test/", views.test_connection, name="test_connection"),
]
