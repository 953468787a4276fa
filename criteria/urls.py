from django.urls import path

from criteria import views

urlpatterns = [
    path("items/<int:item_id>/criteria/", views.edit_criteria, name="criteria"),
    path("items/<int:item_id>/criteria/<int:number>/", views.show_version, name="version"),
    path("items/<int:item_id>/criteria/<int:number>/restore/", views.restore_version, name="restore_version"),
]
