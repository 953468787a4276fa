from django.urls import path

from scoring import views

urlpatterns = [
    path("items/<int:item_id>/runs/", views.run_list, name="runs"),
    path("items/<int:item_id>/runs/estimate/", views.run_estimate, name="run_estimate"),
    path("runs/<int:run_id>/", views.show_run, name="run"),
    path("runs/<int:run_id>/export/", views.export_results, name="export_results"),
]
