from django.contrib import admin

from cdp.connections.models import Connection
from cdp.ui.admin import ReadOnlyAdmin


@admin.register(Connection)
class ConnectionAdmin(ReadOnlyAdmin):
    list_display = ["name", "provider", "base_url", "model_names", "is_active"]
    exclude = ["encrypted_key"]
