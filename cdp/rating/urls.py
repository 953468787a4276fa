from django.urls import path

from cdp.rating import views

urlpatterns = [
    path("rounds/<int:round_id>/", views.show_round, name="round"),
    path("rounds/<int:round_id>/label/", views.label_blind, name="label_blind"),
    path("rounds/<int:round_id>/undo/", views.undo_label, name="undo_label"),
    path("rounds/<int:round_id>/unblind/", views.unblind, name="unblind"),
    path("rounds/<int:round_id>/settle/", views.settle_card, name="settle_card"),
    path("rounds/<int:round_id>/close/", views.close_round, name="close_round"),
]
