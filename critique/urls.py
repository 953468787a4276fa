from django.urls import path

from proctor.lab.views import judge, labels

LAB = "workspaces/<int:workspace_id>/lab/"
TEST = "validations/<int:validation_id>/"

urlpatterns = [
    path(f"{LAB}labels/", labels.lab_labels, name="lab_labels"),
    path(f"{LAB}labels/guess/", labels.guess_cases, name="guess_cases"),
    path(f"{LAB}labels/exclude/", labels.exclude_topic, {"excluded": True}, name="exclude_topic"),
    path(f"{LAB}labels/include/", labels.exclude_topic, {"excluded": False}, name="include_topic"),
    path("cases/<int:case_id>/label/", labels.label_case, name="label_case"),
    path(f"{LAB}judge/", judge.lab_judge, name="lab_judge"),
    path(f"{LAB}judge/export/", judge.export_judge_tests, name="export_judge_tests"),
    path(TEST, judge.show_validation, name="validation"),
    path(f"{TEST}use/", judge.use_judge, name="use_judge"),
    path(f"{TEST}give-critic/", judge.give_critic_prompt, name="give_critic_prompt"),
    path(f"{TEST}export/", judge.export_validation, name="export_validation"),
    path("judge-prompts/<int:prompt_id>/", judge.edit_prompt, name="judge_prompt"),
]
