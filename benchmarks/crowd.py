"""Many creators at once, reading, labelling and running, against `cdp serve` on a private PostgreSQL."""

import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from urllib.parse import urlencode, urlsplit

from django.conf import settings
from django.urls import reverse
from django.utils.crypto import get_random_string

from benchmarks.harness import in_installation, percentile_95, print_table, signed_in
from tests.processes import running, site_url
from tests.provider import Provider
from tests.services import Postgres, wait_until
from tests.visits import page_urls

PAGES_EACH = 10
Request = tuple[str, dict[str, str] | None]


def report_crowd(folder: Path, creators: int) -> None:
    with Postgres() as postgres:
        row = in_installation(folder, _crowd, creators, postgres.url, database_url=postgres.url)
    print_table(["Creators at once", "Requests", "Errors", "Runs finished", "A second", "p95 ms"], [row])


def _crowd(creators: int, database_url: str) -> list[object]:
    # Models can be imported only once Django is set up.
    from cdp.accounts.models import Role, User, Workspace
    from cdp.connections.choices import ModelChoice
    from cdp.jobs.models import Job
    from scoring.models import Run
    from tests.factories import scores_by_keyword
    from tests.seeding import RESPONSES_IN_OTHER_ITEMS, Size, connect, seed, tested_item

    with Provider(scores_by_keyword) as provider:
        dice, model = random.Random(0), ModelChoice(connection := connect(provider.url), "new-model")
        arguments, workspace = seed("maths", Size(), connection), Workspace.objects.get()
        owner = User.objects.get(pk=arguments["user_id"])
        pages = [url for url in page_urls(arguments).values() if url.startswith(("/items/", "/runs/"))]
        sessions, plans = [], []
        for number in range(creators):
            user = User.objects.create_user(f"creator-{number}@example.org", None, name=f"Creator {number}")
            workspace.memberships.create(user=user, role=Role.CREATOR)
            item = tested_item(dice, workspace, RESPONSES_IN_OTHER_ITEMS, model, owner).item
            plan: list[Request] = [(url, None) for url in dice.sample(pages, PAGES_EACH)]
            relabel = reverse("label_response", args=[item.responses.earliest("pk").pk])
            plan.insert(2, (relabel, {"label": "partial", "edition": "1"}))
            plan.insert(5, (reverse("runs", args=[item.pk]), {"scorer": model.key, "afresh": "on"}))
            plans.append(plan)
            sessions.append(signed_in(user).cookies[settings.SESSION_COOKIE_NAME].value)
        Job.objects.update(state=Job.State.DONE)
        with running("serve", "--port", 0, DATABASE_URL=database_url) as server:
            hosts, started = [urlsplit(site_url(server)).netloc] * creators, time.perf_counter()
            with ThreadPoolExecutor(creators) as threads:
                replies = [reply for each in threads.map(_work, hosts, sessions, plans) for reply in each]
            rate = len(replies) / (time.perf_counter() - started)
            wait_until(lambda: not Job.objects.filter(state__in=Job.ACTIVE).exists())
    errors = Counter(status for status, _ in replies if status not in ("200", "302"))
    finished = Run.objects.filter(number=3, job__state=Job.State.DONE).count()
    p95 = percentile_95([seconds for _, seconds in replies])
    return [creators, len(replies), dict(errors) or 0, finished, f"{rate:.0f}", f"{p95 * 1000:,.0f}"]


def _work(host: str, session: str, plan: list[Request]) -> list[tuple[str, float]]:
    """One creator's requests, with no pause between them."""
    token, server, replies = get_random_string(32), HTTPConnection(host, timeout=60), []
    headers = {
        "Cookie": f"{settings.SESSION_COOKIE_NAME}={session}; {settings.CSRF_COOKIE_NAME}={token}",
        "X-CSRFToken": token,
        "Content-Type": "application/x-www-form-urlencoded",
    }
    for url, form in plan:
        started = time.perf_counter()
        try:
            server.request("POST" if form else "GET", url, urlencode(form) if form else None, headers)
            (reply := server.getresponse()).read()
            status = "signed out" if "?next=" in reply.getheader("Location", "") else str(reply.status)
        except (OSError, HTTPException) as error:
            status = type(error).__name__
            server.close()
        replies.append((status, time.perf_counter() - started))
    server.close()
    return replies
