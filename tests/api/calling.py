"""A program that calls the API."""

from django.test import Client

from cdp.accounts.tokens import make_token


class Caller:
    """Sends JSON with a token. Paths are under /api/v1, and no call is excused the check for CSRF."""

    def __init__(self, token):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        self.client = Client(enforce_csrf_checks=True, headers=headers)

    def send(self, method, path, body="", **options):
        call = getattr(self.client, method)
        return call(f"/api/v1{path}", body, content_type="application/json", **options)

    def get(self, path, **query):
        return self.client.get(f"/api/v1{path}", query_params=query)

    def post(self, path, body="", **options):
        return self.send("post", path, body, **options)

    def patch(self, path, body):
        return self.send("patch", path, body)


def caller_for(user, *, scoring_only=False):
    return Caller(make_token(name="Tests", scoring_only=scoring_only, by=user))


def failure(reply):
    return reply.status_code, reply.json()["code"]
