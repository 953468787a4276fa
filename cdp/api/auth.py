"""Who is calling. Only a token counts: cookies are never read, so no other site can borrow a session."""

from django.http import HttpRequest
from ninja.security import HttpBearer

from cdp.accounts.access import Request
from cdp.accounts.models import ApiToken
from cdp.accounts.tokens import note_use, recognise
from cdp.api.errors import ApiError


class ApiRequest(Request):
    """A request with a working token. Its `user` is the token's person."""

    auth: ApiToken


class BearerToken(HttpBearer):
    def __init__(self, *, admits_scoring_tokens: bool) -> None:
        super().__init__()
        self.admits_scoring_tokens = admits_scoring_tokens

    def authenticate(self, request: HttpRequest, token: str) -> ApiToken | None:
        found = recognise(token.strip())
        if found is None:
            return None

        note_use(found)
        if found.scoring_only and not self.admits_scoring_tokens:
            message = "This token is limited to scoring and conversations. For more, make one with no limit."
            raise ApiError(403, "scoring_only", message)
        request.user = found.user
        return found


FULL_TOKEN = BearerToken(admits_scoring_tokens=False)
ANY_TOKEN = BearerToken(admits_scoring_tokens=True)
