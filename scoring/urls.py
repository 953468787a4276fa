from django.urls import path

from scoring import probing_views, sign_off_views, views

urlpatterns = [
    path("items/<int:item_id>/result/", views.latest_run, name="latest_run"),
    path("items/<int:item_id>/runs/", views.run_list, name="runs"),
    path("items/<int:item_id>/runs/estimate/", views.run_estimate, name="run_estimate"),
    path("items/<int:item_id>/compare/", views.compare, name="compare"),
    path("items/<int:item_id>/advice/", probing_views.advice, name="advice"),
    path("items/<int:item_id>/whose-mistake/", probing_views.whose_mistake, name="whose_mistake"),
    path("items/<int:item_id>/stability/", probing_views.stability, name="stability"),
    path("items/<int:item_id>/models/", probing_views.other_models, name="other_models"),
    path("items/<int:item_id>/sealed/", sign_off_views.sealed_set, name="sealed_set"),
    path("items/<int:item_id>/approval/", sign_off_views.approval, name="approval"),
    path("runs/<int:run_id>/", views.show_run, name="run"),
    path("runs/<int:run_id>/export/", views.export_results, name="export_results"),
]
