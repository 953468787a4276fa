from django.urls import path

from scoring.views import advice, bank, checks, reasons, runs, signoff

urlpatterns = [
    path("workspaces/<int:workspace_id>/run/", bank.bank_run, name="bank_run"),
    path("workspaces/<int:workspace_id>/run/start/", bank.start, name="start_bank_run"),
    path("bank-runs/<int:bank_run_id>/", bank.results, name="bank_run_results"),
    path("bank-runs/<int:bank_run_id>/progress/", bank.progress, name="bank_run_progress"),
    path("items/<int:item_id>/result/", runs.latest_run, name="latest_run"),
    path("items/<int:item_id>/runs/", runs.run_list, name="runs"),
    path("items/<int:item_id>/runs/estimate/", runs.run_estimate, name="run_estimate"),
    path("items/<int:item_id>/compare/", runs.compare, name="compare"),
    path("runs/<int:run_id>/", runs.show_run, name="run"),
    path("runs/<int:run_id>/export/", runs.export_results, name="export_results"),
    path("results/<int:result_id>/reasons/", reasons.show_reasons, name="reasons"),
    path("results/<int:result_id>/reasons/ask/", reasons.ask_reasons, name="ask_reasons"),
    path("items/<int:item_id>/advice/", advice.advice, name="advice"),
    path("proposals/<int:proposal_id>/try/", advice.try_proposal, name="try_proposal"),
    path("proposals/<int:proposal_id>/accept/", advice.accept_proposal, name="accept_proposal"),
    path("items/<int:item_id>/whose-mistake/", checks.whose_mistake, name="whose_mistake"),
    path("runs/<int:run_id>/relabel/", checks.start_relabelling, name="start_relabelling"),
    path("runs/<int:run_id>/adopt-labels/", checks.adopt_labels, name="adopt_labels"),
    path("items/<int:item_id>/stability/", checks.show_stability, name="stability"),
    path("runs/<int:run_id>/repeat/", checks.repeat_run, name="repeat_run"),
    path("runs/<int:run_id>/alter/", checks.alter_responses, name="alter_responses"),
    path("items/<int:item_id>/models/", checks.other_models, name="other_models"),
    path("runs/<int:run_id>/trial-estimate/", checks.trial_estimate, name="trial_estimate"),
    path("runs/<int:run_id>/use-scorer/", checks.use_scorer, name="use_scorer"),
    path("items/<int:item_id>/sealed/", signoff.sealed_set, name="sealed_set"),
    path("items/<int:item_id>/sealed/reveal/", signoff.reveal, name="reveal"),
    path("runs/<int:run_id>/confirm/", signoff.confirm, name="confirm"),
    path("items/<int:item_id>/approval/", signoff.approval, name="approval"),
]
