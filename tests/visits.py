"""Every page and export that a seeded workspace has, found from the site's own URLs."""

import inspect
import re
from collections.abc import Callable, Iterator, Mapping
from itertools import count
from typing import Any

from django.apps import apps
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import URLPattern, URLResolver, get_resolver, reverse

# These need a one-time link or a picture.
_NOT_PAGES = {
    "first_admin",
    "join",
    "password_reset_confirm",
    "figure",
    "student_figure",
    "sign_out",
    "figure_on_offer",
    "homework_figure",
    "work_figure",
}
_TOKENS = {"student_start": "link_token", "student_talk": "conversation_token"}
_WRITE = re.compile(r'\s*(INSERT .*?INTO|UPDATE|DELETE FROM) "(?!django_session")\w+"')
_VARIANTS = [
    ("workspace", "state=approved"),
    ("workspace", "q=credits"),
    ("workspace", "sort=agreement"),
    ("responses", "q=remainder"),
    ("responses", "page=999"),
    ("new_assignment", "q=e"),
    ("run", "show=fp"),
    ("run_estimate", "scorer={connection_id}:new-model"),
    ("export_responses", "as=xlsx"),
    ("export_results", "as=xlsx"),
]


def page_urls(arguments: Mapping[str, int | str]) -> dict[str, str]:
    urls = {}
    for pattern in patterns(get_resolver()):
        if (name := pattern.name) and name not in _NOT_PAGES and not takes_only_posts(pattern):
            known = {**arguments, "token": arguments.get(_TOKENS.get(name, "assignment_token"))}
            urls[name] = reverse(name, kwargs={key: known[key] for key in pattern.pattern.converters})
    for name, query in _VARIANTS:
        urls[f"{name}?{query.partition('=')[0]}"] = f"{urls[name]}?{query.format(**arguments)}"
    return dict(sorted(urls.items()))


def takes_only_posts(pattern: URLPattern) -> bool:
    allowed = inspect.getclosurevars(pattern.callback).nonlocals.get("request_method_list")
    return allowed == ["POST"]


def clicks(client: Client, arguments: Mapping[str, int | str]) -> dict[str, Callable[[], Any]]:
    """The posts that a creator makes over and over. Each call changes something."""
    # A kept workspace has been clicked on before, and a stale edition would change nothing.
    response = apps.get_model("datasets", "Response").objects.get(pk=arguments["response_id"])
    editions = count(response.edition)
    numbers = count()

    def relabel() -> Any:
        fields = {"edition": (edition := next(editions)), "label": ("partial", "incorrect")[edition % 2]}
        return client.post(reverse("label_response", args=[response.pk]), fields)

    def write() -> Any:
        fields = {"explanation": f"I counted up to {next(numbers)}", "label": "partial"}
        return client.post(reverse("responses", args=[arguments["item_id"]]), fields)

    return {"click: relabel a response": relabel, "click: write a response": write}


def count_queries(visit: Callable[[], Any]) -> int:
    with CaptureQueriesContext(connection) as queries:
        reply = visit()
    assert reply.status_code < 400, f"{reply.wsgi_request.get_full_path()} answered {reply.status_code}"
    return len(queries)


def writes(get: Callable[[str], Any], urls: Mapping[str, str]) -> dict[str, set[str]]:
    """Gets each page, and returns the statements of those that wrote to anything but a session."""
    found = {}
    for name, url in urls.items():
        connection.queries_log.clear()
        with CaptureQueriesContext(connection) as queries:
            get(url)
        if statements := {match[0] for query in queries if (match := _WRITE.match(query["sql"]))}:
            found[name] = statements
    return found


def patterns(resolver: URLResolver) -> Iterator[URLPattern]:
    for pattern in resolver.url_patterns:
        if not isinstance(pattern, URLResolver):
            yield pattern
        elif pattern.namespace not in ("admin", "api"):
            yield from patterns(pattern)
