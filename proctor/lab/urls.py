"""The hint lab's addresses, in the order of its four steps."""

from django.urls import path

from proctor.lab.views import cases, experiments, judge, labels

LAB = "workspaces/<int:workspace_id>/lab/"
TEST = "validations/<int:validation_id>/"
EXPERIMENT = "experiments/<int:experiment_id>/"

urlpatterns = [
    # Cases
    path(LAB, cases.lab_cases, name="lab_cases"),
    path(f"{LAB}cases/estimate/", cases.simulation_estimate, name="simulation_estimate"),
    path(f"{LAB}cases/import/", cases.import_sheet, name="import_cases"),
    path(f"{LAB}cases/real/", cases.use_real_conversations, name="add_real_cases"),
    path(f"{LAB}cases/export/", cases.export_cases, name="export_cases"),
    # Labels
    path(f"{LAB}labels/", labels.lab_labels, name="lab_labels"),
    path(f"{LAB}labels/guess/", labels.guess_cases, name="guess_cases"),
    path(f"{LAB}labels/exclude/", labels.exclude_topic, {"excluded": True}, name="exclude_topic"),
    path(f"{LAB}labels/include/", labels.exclude_topic, {"excluded": False}, name="include_topic"),
    path("cases/<int:case_id>/label/", labels.label_case, name="label_case"),
    # Judge
    path(f"{LAB}judge/", judge.lab_judge, name="lab_judge"),
    path(f"{LAB}judge/estimate/", judge.judge_test_estimate, name="judge_test_estimate"),
    path(f"{LAB}judge/export/", judge.export_judge_tests, name="export_judge_tests"),
    path(TEST, judge.show_validation, name="validation"),
    path(f"{TEST}use/", judge.use_judge, name="use_judge"),
    path(f"{TEST}give-critic/", judge.give_critic_prompt, name="give_critic_prompt"),
    path(f"{TEST}export/", judge.export_validation, name="export_validation"),
    path("judge-prompts/<int:prompt_id>/", judge.edit_prompt, name="judge_prompt"),
    # Experiments
    path(f"{LAB}experiments/", experiments.lab_experiments, name="lab_experiments"),
    path(f"{LAB}experiments/estimate/", experiments.experiment_estimate, name="experiment_estimate"),
    path(EXPERIMENT, experiments.show_experiment, name="experiment"),
    path(f"{EXPERIMENT}export/", experiments.export_experiment, name="export_experiment"),
    path(f"{EXPERIMENT}quality/export/", experiments.export_quality, name="export_quality"),
    path(f"{EXPERIMENT}audit/", experiments.audited_replies, name="audited_replies"),
    path(f"{EXPERIMENT}audit/export/", experiments.export_audit, name="export_audit"),
]
