from django.urls import path

from proctor.lab.views import cases, experiments

LAB = "workspaces/<int:workspace_id>/lab/"
EXPERIMENT = "experiments/<int:experiment_id>/"

urlpatterns = [
    path(LAB, cases.lab_cases, name="lab_cases"),
    path(f"{LAB}cases/import/", cases.import_sheet, name="import_cases"),
    path(f"{LAB}cases/real/", cases.use_real_conversations, name="add_real_cases"),
    path(f"{LAB}cases/export/", cases.export_cases, name="export_cases"),
    path(f"{LAB}experiments/", experiments.lab_experiments, name="lab_experiments"),
    path(EXPERIMENT, experiments.show_experiment, name="experiment"),
    path(f"{EXPERIMENT}export/", experiments.export_experiment, name="export_experiment"),
    path(f"{EXPERIMENT}quality/export/", experiments.export_quality, name="export_quality"),
    path(f"{EXPERIMENT}audit/", experiments.audited_replies, name="audited_replies"),
    path(f"{EXPERIMENT}audit/export/", experiments.export_audit, name="export_audit"),
]
