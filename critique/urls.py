from django.urls import path

from critique import views

urlpatterns = [
    path("workspaces/<int:workspace_id>/lab/cases/export/", views.export_cases, name="export_cases"),
    path("workspaces/<int:workspace_id>/lab/labels/", views.lab_labels, name="lab_labels"),
    path("workspaces/<int:workspace_id>/lab/judge/", views.lab_judge, name="lab_judge"),
    path("validations/<int:validation_id>/", views.show_validation, name="validation"),
    path("judge-prompts/<int:prompt_id>/", views.edit_prompt, name="judge_prompt"),
]
