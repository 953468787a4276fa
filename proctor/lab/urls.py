from django.urls import path

from proctor.lab import views

urlpatterns = [
    path("workspaces/<int:workspace_id>/lab/", views.lab_cases, name="lab_cases"),
    path("workspaces/<int:workspace_id>/lab/experiments/", views.lab_experiments, name="lab_experiments"),
    path("experiments/<int:experiment_id>/", views.show_experiment, name="experiment"),
    path("experiments/<int:experiment_id>/export/", views.export_experiment, name="export_experiment"),
]
