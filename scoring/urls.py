from django.urls import path

from scoring import advice_views, check_views, sign_off_views, views

urlpatterns = [
    path("items/<int:item_id>/result/", views.latest_run, name="latest_run"),
    path("items/<int:item_id>/runs/", views.run_list, name="runs"),
    path("items/<int:item_id>/runs/estimate/", views.run_estimate, name="run_estimate"),
    path("items/<int:item_id>/compare/", views.compare, name="compare"),
    path("runs/<int:run_id>/", views.show_run, name="run"),
    path("runs/<int:run_id>/export/", views.export_results, name="export_results"),
    path("items/<int:item_id>/advice/", advice_views.advice, name="advice"),
    path("proposals/<int:proposal_id>/try/", advice_views.try_proposal, name="try_proposal"),
    path("proposals/<int:proposal_id>/accept/", advice_views.accept_proposal, name="accept_proposal"),
    path("items/<int:item_id>/whose-mistake/", check_views.whose_mistake, name="whose_mistake"),
    path("runs/<int:run_id>/relabel/", check_views.start_relabelling, name="start_relabelling"),
    path("runs/<int:run_id>/adopt-labels/", check_views.adopt_labels, name="adopt_labels"),
    path("items/<int:item_id>/stability/", check_views.stability, name="stability"),
    path("runs/<int:run_id>/repeat/", check_views.repeat_run, name="repeat_run"),
    path("runs/<int:run_id>/alter/", check_views.alter_responses, name="alter_responses"),
    path("items/<int:item_id>/models/", check_views.other_models, name="other_models"),
    path("runs/<int:run_id>/use-scorer/", check_views.use_scorer, name="use_scorer"),
    path("items/<int:item_id>/sealed/", sign_off_views.sealed_set, name="sealed_set"),
    path("items/<int:item_id>/sealed/reveal/", sign_off_views.reveal, name="reveal"),
    path("runs/<int:run_id>/confirm/", sign_off_views.confirm, name="confirm"),
    path("items/<int:item_id>/approval/", sign_off_views.approval, name="approval"),
]
