from django.urls import path

from proctor.lab import case_views, experiment_views

LAB = "workspaces/<int:workspace_id>/lab/"
EXPERIMENT = "experiments/<int:experiment_id>/"

urlpatterns = [
    path(LAB, case_views.lab_cases, name="lab_cases"),
    path(f"{LAB}cases/import/", case_views.import_sheet, name="import_cases"),
    path(f"{LAB}cases/real/", case_views.use_real_conversations, name="add_real_cases"),
    path(f"{LAB}cases/export/", case_views.export_cases, name="export_cases"),
    path(f"{LAB}experiments/", experiment_views.lab_experiments, name="lab_experiments"),
    path(EXPERIMENT, experiment_views.show_experiment, name="experiment"),
    path(f"{EXPERIMENT}export/", experiment_views.export_experiment, name="export_experiment"),
    path(f"{EXPERIMENT}quality/export/", experiment_views.export_quality, name="export_quality"),
    path(f"{EXPERIMENT}audit/", experiment_views.audited_replies, name="audited_replies"),
    path(f"{EXPERIMENT}audit/export/", experiment_views.export_audit, name="export_audit"),
]
