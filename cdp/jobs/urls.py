from django.urls import path

from cdp.connections import views as connection_views
from cdp.jobs import views

urlpatterns = [
    path("jobs/<int:job_id>/", views.job_progress, name="job_progress"),
    path("jobs/<int:job_id>/cancel/", views.cancel_job, name="cancel_job"),
    path("jobs/<int:job_id>/resume/", views.resume_job, name="resume_job"),
    path("jobs/<int:job_id>/pause/", views.pause_job, name="pause_job"),
    path("jobs/<int:job_id>/dismiss/", views.dismiss_job, name="dismiss_job"),
    path("models/", connection_views.connection_list, name="connections"),
    path("models/new/<slug:provider>/", connection_views.new_connection, name="new_connection"),
    path("models/<int:connection_id>/", connection_views.edit_connection, name="edit_connection"),
    path("models/<int:connection_id>/test/", connection_views.test_connection, name="test_connection"),
]
