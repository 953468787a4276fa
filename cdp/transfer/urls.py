from django.urls import path

from cdp.transfer import views
from cdp.transfer.bank import views as bank

urlpatterns = [
    path("workspaces/<int:workspace_id>/demo/", views.load_demo, name="load_demo"),
    path("workspaces/<int:workspace_id>/items/import/", views.import_item, name="import_item"),
    path("workspaces/<int:workspace_id>/import/", bank.choose_files, name="bank_import"),
    path("workspaces/<int:workspace_id>/import/preview/", bank.preview_import, name="preview_bank_import"),
    path("workspaces/<int:workspace_id>/import/confirm/", bank.confirm_import, name="confirm_bank_import"),
    path("workspaces/<int:workspace_id>/export/", bank.export, name="bank_export"),
    path("workspaces/<int:workspace_id>/notices/", bank.notices, name="bank_notices"),
    path("workspaces/<int:workspace_id>/agreement/", bank.agreement, name="bank_agreement"),
    path("items/<int:item_id>/export/", views.export_item, name="export_item"),
    path("items/<int:item_id>/export/sealed/", views.export_with_sealed, name="export_with_sealed"),
    path("items/<int:item_id>/duplicate/", views.duplicate, name="duplicate_item"),
]
