"""Where a workspace's hint lab stands, and the one thing to do next."""

from django.template.defaultfilters import pluralize
from django.urls import reverse

from cdp.accounts.models import Workspace
from cdp.jobs.models import Job
from cdp.pages.steps import Action, Step, Steps
from critique.lab.labels import labels_of


def lab_standing(workspace: Workspace) -> Steps:
    """The four steps, each with its count. The next action is that of the first step with none."""
    tests = workspace.validations.filter(is_guessing=False, job__state=Job.State.DONE)
    experiments = workspace.experiments.filter(job__state=Job.State.DONE)
    counts = [
        ("cases", "Make cases", "case", workspace.cases.in_use().count()),
        ("labels", "Label a sample", "final label", len(labels_of(workspace))),
        ("judge", "Test a judge", "test", tests.count()),
        ("experiments", "Run an experiment", "result", experiments.count()),
    ]

    steps = []
    actions = []
    for key, action, noun, count in counts:
        url = reverse(f"lab_{key}", args=[workspace.pk])
        steps.append(Step(key, key.capitalize(), url, f"{count:,} {noun}{pluralize(count)}", bool(count)))
        if not count:
            actions.append(Action(action, url))
    return Steps(steps, actions[0] if actions else None)
