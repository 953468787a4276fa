"""Every URL, as every kind of visitor."""

from copy import deepcopy

import pytest
from django.contrib import admin
from django.db import transaction
from django.urls import get_resolver, reverse

from cdp.accounts.joining import invite
from cdp.accounts.models import Invitation, Role
from cdp.classes.assignments import close_assignment
from cdp.classes.marking.feedback import release_feedback
from cdp.classes.models import Assignment, Pupil
from cdp.connections.choices import ModelChoice
from cdp.jobs.control import create_job
from critique.in_use import judge_in_use
from critique.judge_prompts import current_prompts
from critique.lab.validation import start_validation
from datasets.second_labels import start_second_labels
from items.models import Figure, Item
from proctor.links import make_link
from proctor.pinning import current_setup, pin_bot
from scoring.bank.running import start_bank_run
from scoring.signoff.approval import approve
from tests.classes.factories import assign, do_work, make_class
from tests.classes.steps import enter
from tests.factories import fill, run_now
from tests.proctor.lab.steps import cases, experiment
from tests.proctor.scripts import lab_models
from tests.visits import patterns, writes

# The colleague is a creator, and the second teacher has another class. The classmate has entered their code.
VISITORS = ("owner", "colleague", "teacher", "second_teacher", "rater", "outsider", "stranger", "classmate")
YES, SIGN_IN = "allowed", "sent to sign in"
NO_ACCOUNT = (SIGN_IN, SIGN_IN)

PUBLIC = (YES,) * len(VISITORS)
DEAD_LINK = (404,) * len(VISITORS)
CLOSED_LINK = (410,) * len(VISITORS)
SIGNED_IN = (YES, YES, YES, YES, YES, YES, *NO_ACCOUNT)
MEMBERS = (YES, YES, YES, YES, YES, 404, *NO_ACCOUNT)
ONLY_THEIR_OWN = (YES, 404, 404, 404, 404, 404, *NO_ACCOUNT)
TEACHERS = (YES, YES, YES, YES, 403, 404, *NO_ACCOUNT)
ITS_TEACHERS = (YES, 404, YES, 404, 404, 404, *NO_ACCOUNT)
ITS_ADMINS = (YES, 404, 403, 404, 404, 404, *NO_ACCOUNT)
CREATORS_AND_ASSIGNED_RATERS = (YES, YES, 404, 404, 404, 404, *NO_ACCOUNT)
CREATORS = (YES, YES, 403, 403, 403, 404, *NO_ACCOUNT)
WORKSPACE_ADMINS = (YES, 403, 403, 403, 403, 404, *NO_ACCOUNT)
SITE_ADMINS = (YES, 403, 403, 403, 403, 403, *NO_ACCOUNT)

WHO_MAY = {
    PUBLIC: """
        healthz sign_in join ask_for_reset password_reset_confirm student_carry_on stop_waiting
        pupil_home pupil_home_es pupil_leave homework_item pupil_feedback
    """,
    DEAD_LINK: "first_admin student_figure homework_figure",
    CLOSED_LINK: "student_start student_talk homework",
    SIGNED_IN: "api_tokens home sign_out change_password local_model_progress",
    MEMBERS: "workspace",
    CREATORS_AND_ASSIGNED_RATERS: "figure",
    ONLY_THEIR_OWN: "revoke_token label_blind undo_label",
    TEACHERS: "classes",
    ITS_ADMINS: "erase_class erase_pupil",
    ITS_TEACHERS: """
        class class_settings add_teacher remove_teacher archive_class restore_class
        class_pupils class_slips pupil new_code remove_pupil put_back_pupil
        new_assignment figure_on_offer assignment_settings close_assignment
        choose_for_labelling send_for_labelling
        assignment export_marks rescore_assignment release_feedback withdraw_feedback
        work_figure
        pupil_work override undo_override offer_work rescore_work explain_work read_work_flag clear_work_flag
    """,
    CREATORS: """
        load_demo new_item preview_item item edit_item archive_item duplicate_item
        archive_items restore_items set_owner add_tags remove_tags item_history
        criteria version restore_version
        responses import_sheet response label_response remove_response put_back_response
        response_columns
        preview_import confirm_import generation_estimate start_check restore_item export_with_sealed
        next_in_review label_in_review reject_in_review undo_in_review
        export_responses generate review duplicates set_health confirm_labels second_labels round
        latest_run compare advice whose_mistake stability other_models sealed_set approval report
        try_as_student links conversations export_conversations conversation
        lab_cases lab_labels lab_judge lab_experiments export_cases validation judge_prompt
        experiment export_experiment
        bank_import preview_bank_import confirm_bank_import bank_export bank_notices bank_agreement
        bank_run start_bank_run bank_run_results bank_run_progress
        dashboard recheck import_item export_item
        export_results runs run_estimate run job_progress cancel_job resume_job pause_job dismiss_job
        evidence
        rewrite_responses rewriting_estimate
        trial_estimate reasons ask_reasons turn_reasons ask_turn_reasons
        try_proposal accept_proposal start_relabelling adopt_labels repeat_run alter_responses use_scorer
        confirm reveal keep_pair reopen_pair remove_from_pair settle_card close_round unblind
        send_conversations rescore_conversations close_link free_places clear_flag mark_read
        import_cases add_real_cases guess_cases exclude_topic include_topic label_case
        use_judge give_critic_prompt export_judge_tests export_validation
        export_quality audited_replies export_audit
        live_agreement draw_live_sample close_live_sample add_live_responses
        simulation_estimate judge_test_estimate experiment_estimate
    """,
    WORKSPACE_ADMINS: """
        workspace_settings members change_member remove_member revoke_invitation
        group_columns drop_group
        remove_comment
        sampling_settings
        erase_response erase_conversation erase_case retention set_retention remove_retention
    """,
    SITE_ADMINS: """
        new_workspace connections new_connection edit_connection test_connection
        use_local_model switch_off_local_model
    """,
}
EXPECTED = {name: outcomes for outcomes, names in WHO_MAY.items() for name in names.split()}
SECRETS = ("39 credits", "whole numbers", "take 0")
CLASS_SECRETS = ("Ada Quill", "her own words")


@pytest.fixture
def arguments(workspace, owner, colleague, teacher, item, model, provider):
    response = fill(item, 1)[0]
    Item.objects.update(
        figure=Figure.objects.create(content=b"", media_type="image/png"), figure_description="A map"
    )
    run = run_now(item, model)
    cases(workspace, 1)
    provider.script = lab_models()
    token = invite(workspace=workspace, role=Role.RATER, note="", by=owner).split("/")[2]
    conversation = pin_bot(item, *current_setup(item), []).conversations.create(initial_answer="take 0")
    approval = approve(run, reason="For a pilot", by=owner)
    school_class = make_class(workspace, teacher)
    assignment = assign(school_class, [item])
    said = ("In her own words, I want to kill myself", [True, False])
    work = do_work(school_class.pupils.first(), assignment.set_items.get(), said)
    return {
        "work_id": work.pk,
        "class_id": school_class.pk,
        "pupil_id": school_class.pupils.first().pk,
        "assignment_id": assignment.pk,
        "workspace_id": workspace.pk,
        "membership_id": colleague.memberships.get().pk,
        "invitation_id": Invitation.objects.get().pk,
        "item_id": item.pk,
        "comment_id": item.comments.create(author=owner, text="On take 0").pk,
        "round_id": start_second_labels(item, [owner], 3, by=owner).pk,
        "approval_id": approval.pk,
        "conversation_id": conversation.pk,
        "turn_id": conversation.turns.create(number=1, text="take 0", answered_at=run.job.created_at).pk,
        "result_id": run.results.first().pk,
        "validation_id": start_validation(workspace, judge_in_use(workspace), [], 1, by=owner).pk,
        "prompt_id": current_prompts(workspace)[0].pk,
        "experiment_id": experiment(workspace, owner).pk,
        "case_id": workspace.cases.get().pk,
        "number": 1,
        "response_id": response.pk,
        "run_id": run.pk,
        "proposal_id": run.proposals.create(
            job=create_job("advice", item, [], choices=[model]), criteria=["A"]
        ).pk,
        "link_id": make_link(item, days=1, most_turns=4, most_conversations=1, name="7B", by=owner).pk,
        "job_id": run.job_id,
        "bank_run_id": start_bank_run(workspace, [item], [ModelChoice()], by=owner).pk,
        "connection_id": model.connection.pk,
        "provider": "compatible",
        "token": token,
        "uidb64": "0",
        "token_id": owner.api_tokens.create(name="A script", digest="0").pk,
    }


@pytest.fixture
def visit(request, client_of, arguments):
    """Makes a request and undoes it, so that every request meets the same site and the same session."""
    clients = {name: client_of(request.getfixturevalue(name)) for name in VISITORS[: -len(NO_ACCOUNT)]}
    clients["stranger"] = client_of(None)
    clients["classmate"] = enter(Assignment.objects.get(), Pupil.objects.get(name="Bram Tolley"))

    def visit(visitor, method, url):
        client = clients[visitor]
        cookies = deepcopy(client.cookies)
        with transaction.atomic():
            response = getattr(client, method)(url)
            transaction.set_rollback(True)
        client.cookies = cookies
        return response

    return visit


def outcome(response):
    if response.status_code == 302 and "?next=" in response.url:
        return SIGN_IN
    return YES if response.status_code < 400 else response.status_code


def kept_from(visitor, name):
    """A teacher reads an approved item only where they set it or mark it."""
    if visitor == "teacher":
        return ["take 0"] if EXPECTED[name] == ITS_TEACHERS else SECRETS
    return {"owner": [], "colleague": CLASS_SECRETS}.get(visitor, SECRETS + CLASS_SECRETS)


def every_url(arguments):
    urls = {}
    for pattern in patterns(get_resolver()):
        needed = {key: arguments[key] for key in pattern.pattern.converters}
        urls[pattern.name] = reverse(pattern.name, kwargs=needed)
    return urls


@pytest.mark.slow
def test_every_url_admits_exactly_those_whom_it_should(arguments, visit):
    urls = every_url(arguments)
    assert urls.keys() == EXPECTED.keys(), "Say in WHO_MAY who may use each new URL"
    for name, url in urls.items():
        to_owner = {method: visit("owner", method, url) for method in ("get", "post")}
        methods = [method for method, response in to_owner.items() if response.status_code != 405]
        assert methods
        for method in methods:
            responses = [to_owner[method], *(visit(visitor, method, url) for visitor in VISITORS[1:])]
            assert tuple(map(outcome, responses)) == EXPECTED[name], f"{method} {name}"
            for visitor, response in zip(VISITORS, responses, strict=True):
                shown = response.getvalue().decode(errors="ignore")
                leaked = [secret for secret in kept_from(visitor, name) if secret in shown]
                assert not leaked, f"{method} {name} as {visitor}"
            assert "default-src 'self'" in responses[0]["Content-Security-Policy"]


def test_a_classmate_with_another_code_neither_reads_nor_writes_a_pupils_work(arguments, client_of, teacher):
    assignment = Assignment.objects.get()
    pupil, classmate, _ = assignment.school_class.pupils.all()
    real = every_url(arguments | {"token": assignment.token})
    urls = [url for url in real.values() if assignment.token in url]
    typed = {"number": 2, "text": "Not hers", "answer": "8", "ticket": "1"}

    def read_by(device):
        gets = [device.get(url, follow=True) for url in urls]
        return " ".join(reply.text for reply in gets)

    assert all(secret in read_by(enter(assignment, pupil)) for secret in CLASS_SECRETS)
    for is_released in (False, True):
        if is_released:
            close_assignment(assignment, by=teacher)
            release_feedback(assignment, by=teacher)
        for url in urls:
            enter(assignment, classmate).post(url, typed)
        shown = read_by(enter(assignment, classmate)) + read_by(client_of(None))
        assert classmate.name in shown
        assert not [secret for secret in (*CLASS_SECRETS, pupil.code, "whole numbers") if secret in shown]
    assert pupil.work.get().conversation.turns.count() == 1


def test_no_get_writes_to_the_database(arguments, visit):
    assert writes(lambda url: visit("owner", "get", url), every_url(arguments)) == {}


def test_django_admin_is_for_site_admins_and_frozen_records_are_read_only(arguments, visit):
    for model in admin.site._registry:
        base = f"admin:{model._meta.app_label}_{model._meta.model_name}"
        urls = [reverse(f"{base}_changelist") + "?q=a"]
        if record := model.objects.first():
            urls.append(reverse(f"{base}_change", args=[record.pk]))
        for url in urls:
            to_owner, *to_others = (outcome(visit(visitor, "get", url)) for visitor in VISITORS)
            assert (to_owner, set(to_others)) == (YES, {SIGN_IN}), url
        if model.__name__ in ("Version", "Run", "Result", "Approval"):
            assert visit("owner", "post", urls[1]).status_code == 403
            assert visit("owner", "post", reverse(f"{base}_delete", args=[record.pk])).status_code == 403
