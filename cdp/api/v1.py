"""The API, put together from its routers."""

from functools import cached_property
from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import Http404
from ninja import NinjaAPI
from ninja.errors import HttpError, ValidationError
from ninja.openapi.schema import OpenAPISchema
from ninja.operation import Operation

from cdp.api.auth import ANY_TOKEN, FULL_TOKEN
from cdp.api.bodies import StrictJson
from cdp.api.errors import Problem, answer_failure

# In the order of the reference page.
ROUTERS = [
    "workspaces",
    "items",
    "criteria",
    "responses",
    "runs",
    "results",
    "approvals",
    "scoring",
    "conversations",
]
_PROBLEM = {"application/json": {"schema": {"$ref": "#/components/schemas/Problem"}}}
FAILURES = {
    "4XX": {"description": "Nothing was done, and `code` says why.", "content": _PROBLEM},
    "5XX": {"description": "The server is in trouble.", "content": _PROBLEM},
}


class DescribedApi(NinjaAPI):
    def get_openapi_operation_id(self, operation: Operation) -> str:
        return operation.view_func.__name__

    def get_openapi_schema(self, **options: Any) -> OpenAPISchema:
        return self.document

    @cached_property
    def document(self) -> OpenAPISchema:
        """Adds what every route has in common: its failures, and whether a scoring token may call it."""
        document = super().get_openapi_schema()
        document["components"]["schemas"]["Problem"] = Problem.model_json_schema()
        for_scoring = {
            self.get_openapi_operation_id(operation)
            for router in self._get_bound_routers()
            for view in router.path_operations.values()
            for operation in view.operations
            if ANY_TOKEN in operation.auth_callbacks
        }
        for methods in document["paths"].values():
            for described in methods.values():
                described["responses"] |= FAILURES
                described["x-admits-scoring-tokens"] = described["operationId"] in for_scoring
        return document


api = DescribedApi(
    title="Criteria Development Platform",
    version="1",
    description="Write scoring criteria, prove them against labelled responses, and score with them.",
    urls_namespace="api",
    auth=FULL_TOKEN,
    parser=StrictJson(),
    docs_url=None,
)
for name in ROUTERS:
    api.add_router("", f"cdp.api.routes.{name}.router")
# Each of these replaces a handler of the library's own.
for kind in (Exception, Http404, HttpError, PermissionDenied, ValidationError):
    api.add_exception_handler(kind, answer_failure)
