"""Every route, with who may call it and a request that it accepts."""

from typing import NamedTuple

from django.urls import reverse

from cdp.api.urls import routes
from cdp.api.v1 import api
from items.models import Figure, Item
from proctor.platforms import start_conversation
from scoring.runs import latest_result
from scoring.signoff.approval import approve
from tests.factories import fill, run_now
from tests.services import wait_until

CALLERS = ("admin", "creator", "rater", "outsider", "scoring token", "rater's scoring token")
YES = "allowed"

ANYONE = (YES, YES, YES, YES, 403, 403)
CREATORS = (YES, YES, 403, 404, 403, 403)
CREATORS_EVEN_SCORING = (YES, YES, 403, 404, YES, 403)
# A scoring token finds only the conversations that its own person began.
CREATORS_AND_ITS_OWN = (YES, YES, 403, 404, YES, 404)
ADMINS = (YES, 403, 403, 404, 403, 403)
PUBLIC = {"openapi-json", "api-root"}


class Route(NamedTuple):
    admits: tuple
    body: object = ""
    query: dict = {}


RESPONSE = {
    "initial_answer": "7",
    "explanation": "Rides are whole",
    "follow_ups": [{"question": "And then?", "reply": "It goes over"}],
}
FULL_RESPONSE = RESPONSE | {
    "label": "correct",
    "external_id": "r-1",
    "label_credit": "Our team",
    "rater_labels": {"First": "correct", "Second": "partial"},
    "criterion_labels": {"First": {"1": True, "2": False}},
    "groups": {"Home language": "Spanish"},
}
ITEM = {"title": "Fares", "problem": "How many fares?", "answer": "3", "external_id": "q-1"}
STUDENT = {"reference": "s-1"}
PAGE = {"limit": 5, "offset": 0}


def every_route(ids):
    return {
        "list_workspaces": Route(ANYONE, query=PAGE),
        "list_items": Route(CREATORS, query={"external_id": "q-1", "archived": False}),
        "add_item": Route(CREATORS, ITEM | {"criteria": ["Says three."], "guidance": "Or 3."}),
        "read_item": Route(CREATORS),
        "edit_item": Route(CREATORS, ITEM | {"edition": 1}),
        "archive_item": Route(CREATORS),
        "restore_item": Route(CREATORS),
        "list_versions": Route(CREATORS),
        "add_version": Route(CREATORS, {"edition": 1, "criteria": ["A"], "guidance": "B", "note": "C"}),
        "read_version": Route(CREATORS),
        "list_responses": Route(CREATORS, query={"show": "correct", "q": "whole", "external_id": "r-1"}),
        "add_response": Route(CREATORS, FULL_RESPONSE),
        "import_responses": Route(CREATORS, {"responses": [FULL_RESPONSE], "sealed": False}),
        "read_response": Route(CREATORS),
        "edit_response": Route(CREATORS, RESPONSE | {"edition": 1, "label": "partial"}),
        "remove_response": Route(CREATORS),
        "put_back_response": Route(CREATORS),
        "list_scorers": Route(CREATORS),
        "estimate_run": Route(CREATORS, query={"scorers": "builtin", "afresh": True}),
        "start_run": Route(CREATORS, {"scorers": ["builtin"], "afresh": False}),
        "list_runs": Route(CREATORS),
        "read_run": Route(CREATORS),
        "cancel_run": Route(CREATORS),
        "resume_run": Route(CREATORS),
        "read_figures": Route(CREATORS),
        "list_results": Route(CREATORS, query={"show": "tp"}),
        "read_approval": Route(CREATORS),
        "approve_item": Route(CREATORS, {"run_id": ids["run_id"], "reason": "For a pilot"}),
        "score_response": Route(CREATORS_EVEN_SCORING, RESPONSE | STUDENT),
        "score_batch": Route(CREATORS_EVEN_SCORING, {"responses": [RESPONSE | STUDENT]}),
        "start_conversation": Route(
            CREATORS_EVEN_SCORING, STUDENT | {"initial_answer": "7", "most_turns": 2}
        ),
        "list_conversations": Route(CREATORS_EVEN_SCORING, query=STUDENT | {"flagged": False}),
        "send_turn": Route(CREATORS_AND_ITS_OWN, {"number": 1, "text": "Rides are whole"}),
        "get_conversation": Route(CREATORS_AND_ITS_OWN),
        "get_conversation_figure": Route(CREATORS_AND_ITS_OWN),
        "erase_conversation": Route(ADMINS),
        "erase_student": Route(ADMINS, STUDENT),
    }


def stock(item, model, owner):
    """Gives the item something for every route to find, and returns the ids."""
    figure = Figure.objects.create(content=b"", media_type="image/png")
    Item.objects.filter(pk=item.pk).update(figure=figure, figure_description="A map")
    item.refresh_from_db()
    response = fill(item, 1)[0]
    run = run_now(item, model)
    # A worker may have taken the job.
    wait_until(lambda: latest_result(item))
    approve(run, reason="For a pilot", by=owner)
    conversation = start_conversation(item, answer="7", reference="s-1", most_turns=4, by=owner)
    return {
        "conversation_id": conversation.pk,
        "workspace_id": item.workspace_id,
        "item_id": item.pk,
        "number": 1,
        "response_id": response.pk,
        "run_id": run.pk,
    }


def served_names():
    return {pattern.name for pattern in routes} - PUBLIC


def methods_by_name():
    paths = api.get_openapi_schema()["paths"].values()
    return {route["operationId"]: method for methods in paths for method, route in methods.items()}


def ids_in_path(name):
    return next(list(pattern.pattern.converters) for pattern in routes if pattern.name == name)


def path_of(name, ids):
    return reverse(f"api:{name}", kwargs={key: ids[key] for key in ids_in_path(name)}).removeprefix("/api/v1")
