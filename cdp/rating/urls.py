from django.urls import path

from cdp.rating import views

urlpatterns = [
    path("rounds/<int:round_id>/", views.show_round, name="round"),
    path("rounds/<int:round_id>/label/", views.label_blind, name="label_blind"),
]
