from django.urls import path

from datasets.views import checks, columns, generation, importing, responses, review, second_labels

urlpatterns = [
    path("items/<int:item_id>/responses/", responses.response_list, name="responses"),
    path("items/<int:item_id>/responses/export/", responses.export_responses, name="export_responses"),
    path("items/<int:item_id>/responses/confirm-labels/", responses.confirm_labels, name="confirm_labels"),
    path("items/<int:item_id>/responses/import/", importing.import_sheet, name="import_sheet"),
    path("items/<int:item_id>/responses/import/preview/", importing.preview_import, name="preview_import"),
    path("items/<int:item_id>/responses/import/confirm/", importing.confirm_import, name="confirm_import"),
    path("items/<int:item_id>/responses/generate/", generation.generate, name="generate"),
    path(
        "items/<int:item_id>/responses/generate/estimate/",
        generation.generation_estimate,
        name="generation_estimate",
    ),
    path("items/<int:item_id>/responses/review/", review.review, name="review"),
    path("items/<int:item_id>/responses/review/next/", review.next_in_review, name="next_in_review"),
    path("items/<int:item_id>/responses/review/label/", review.label_in_review, name="label_in_review"),
    path("items/<int:item_id>/responses/review/reject/", review.reject_in_review, name="reject_in_review"),
    path("items/<int:item_id>/responses/review/undo/", review.undo_in_review, name="undo_in_review"),
    path("items/<int:item_id>/responses/duplicates/", checks.duplicates, name="duplicates"),
    path("items/<int:item_id>/responses/duplicates/keep/", checks.keep_pair, name="keep_pair"),
    path("items/<int:item_id>/responses/duplicates/reopen/", checks.reopen_pair, name="reopen_pair"),
    path(
        "items/<int:item_id>/responses/duplicates/remove/", checks.remove_from_pair, name="remove_from_pair"
    ),
    path("items/<int:item_id>/responses/health/", checks.set_health, name="set_health"),
    path("items/<int:item_id>/responses/check/", checks.start_check, name="start_check"),
    path("items/<int:item_id>/responses/second-labels/", second_labels.second_labels, name="second_labels"),
    path("responses/<int:response_id>/", responses.edit_response, name="response"),
    path("workspaces/<int:workspace_id>/groups/", columns.show_groups, name="group_columns"),
    path("workspaces/<int:workspace_id>/groups/drop/", columns.drop_group, name="drop_group"),
    path("responses/<int:response_id>/columns/", columns.edit_columns, name="response_columns"),
    path("responses/<int:response_id>/label/", responses.label_response, name="label_response"),
    path("responses/<int:response_id>/remove/", responses.remove, name="remove_response"),
    path("responses/<int:response_id>/put-back/", responses.put_back, name="put_back_response"),
]
