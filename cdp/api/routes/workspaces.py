from django.db.models import QuerySet
from ninja import Field, Router, Schema

from cdp.accounts.models import Membership, Role
from cdp.api.auth import ApiRequest
from cdp.api.paging import paged

router = Router(tags=["Workspaces"])


class WorkspaceOut(Schema):
    id: int = Field(validation_alias="workspace_id")
    name: str = Field(validation_alias="workspace.name")
    role: str = Field(description="Your role there: `rater`, `teacher`, `creator` or `admin`.")

    @staticmethod
    def resolve_role(membership: Membership) -> str:
        return Role(membership.role).name.lower()


@router.get("/workspaces", response=list[WorkspaceOut], summary="List your workspaces")
@paged
def list_workspaces(request: ApiRequest) -> QuerySet[Membership]:
    return request.user.memberships.select_related("workspace").order_by("workspace_id")
