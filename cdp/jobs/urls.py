from django.urls import path

from cdp.jobs import views

urlpatterns = [
    path("jobs/<int:job_id>/", views.job_progress, name="job_progress"),
    path("jobs/<int:job_id>/cancel/", views.cancel_job, name="cancel_job"),
    path("jobs/<int:job_id>/resume/", views.resume_job, name="resume_job"),
    path("jobs/<int:job_id>/pause/", views.pause_job, name="pause_job"),
    path("jobs/<int:job_id>/dismiss/", views.dismiss_job, name="dismiss_job"),
]
