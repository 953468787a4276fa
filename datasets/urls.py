from django.urls import path

from datasets import import_views, views

urlpatterns = [
    path("items/<int:item_id>/responses/", views.response_list, name="responses"),
    path("items/<int:item_id>/responses/import/", import_views.import_sheet, name="import_sheet"),
    path("responses/<int:response_id>/", views.edit_response, name="response"),
    path("responses/<int:response_id>/label/", views.label_response, name="label_response"),
    path("responses/<int:response_id>/archive/", views.archive_response, name="archive_response"),
]
