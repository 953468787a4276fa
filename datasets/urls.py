from django.urls import path

from datasets import check_views, generation_views, import_views, review_views, second_label_views, views

urlpatterns = [
    path("items/<int:item_id>/responses/", views.response_list, name="responses"),
    path("items/<int:item_id>/responses/import/", import_views.import_sheet, name="import_sheet"),
    path("items/<int:item_id>/responses/export/", views.export_responses, name="export_responses"),
    path("items/<int:item_id>/responses/generate/", generation_views.generate, name="generate"),
    path("items/<int:item_id>/responses/review/", review_views.review, name="review"),
    path("items/<int:item_id>/responses/duplicates/", check_views.duplicates, name="duplicates"),
    path("items/<int:item_id>/responses/duplicates/keep/", check_views.keep_pair, name="keep_pair"),
    path("items/<int:item_id>/responses/duplicates/reopen/", check_views.reopen_pair, name="reopen_pair"),
    path(
        "items/<int:item_id>/responses/duplicates/remove/",
        check_views.remove_from_pair,
        name="remove_from_pair",
    ),
    path("items/<int:item_id>/responses/health/", check_views.set_health, name="set_health"),
    path("items/<int:item_id>/responses/confirm-labels/", views.confirm_labels, name="confirm_labels"),
    path(
        "items/<int:item_id>/responses/second-labels/", second_label_views.second_labels, name="second_labels"
    ),
    path("responses/<int:response_id>/", views.edit_response, name="response"),
    path("responses/<int:response_id>/label/", views.label_response, name="label_response"),
    path("responses/<int:response_id>/archive/", views.archive_response, name="archive_response"),
]
