from django.shortcuts import get_object_or_404

from cdp.accounts.access import Request
from datasets.models import Response
from items.access import get_item


def get_response(request: Request, response_id: int) -> Response:
    response = get_object_or_404(Response, pk=response_id, erased=False)
    response.item = get_item(request, response.item_id)
    return response
