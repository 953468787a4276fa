from django.urls import path

from critique import judge_views, label_views

LAB = "workspaces/<int:workspace_id>/lab/"
TEST = "validations/<int:validation_id>/"

urlpatterns = [
    path(f"{LAB}labels/", label_views.lab_labels, name="lab_labels"),
    path(f"{LAB}labels/guess/", label_views.guess_cases, name="guess_cases"),
    path(f"{LAB}labels/exclude/", label_views.exclude_topic, {"excluded": True}, name="exclude_topic"),
    path(f"{LAB}labels/include/", label_views.exclude_topic, {"excluded": False}, name="include_topic"),
    path("cases/<int:case_id>/label/", label_views.label_case, name="label_case"),
    path(f"{LAB}judge/", judge_views.lab_judge, name="lab_judge"),
    path(f"{LAB}judge/export/", judge_views.export_judge_tests, name="export_judge_tests"),
    path(TEST, judge_views.show_validation, name="validation"),
    path(f"{TEST}use/", judge_views.use_judge, name="use_judge"),
    path(f"{TEST}give-critic/", judge_views.give_critic_prompt, name="give_critic_prompt"),
    path(f"{TEST}export/", judge_views.export_validation, name="export_validation"),
    path("judge-prompts/<int:prompt_id>/", judge_views.edit_prompt, name="judge_prompt"),
]
