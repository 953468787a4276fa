from typing import Any

from django.db import migrations


def name_experiments_models(apps: Any, schema_editor: Any) -> None:
    """An experiment's job listed its judge, drafter, scorer and student, and then its arms' critics."""
    for experiment in apps.get_model("proctor", "Experiment").objects.select_related("job"):
        job = experiment.job
        if "models" in job.spec:
            continue
        job.spec["models"] = dict(zip(("judge", "proctor", "scorer", "student"), job.pins, strict=False))
        job.save(update_fields=["spec"])

        for arm in experiment.arms:
            if arm["critic"] is not None:
                arm["critic"] = job.pins[arm["critic"]]
        experiment.save(update_fields=["arms"])


def name_simulations_models(apps: Any, schema_editor: Any) -> None:
    """A simulation's job listed its scorer and drafter, and then the models that play its students."""
    for job in apps.get_model("jobs", "Job").objects.filter(kind="simulation"):
        if "models" in job.spec:
            continue
        scorer, drafter, *students = job.pins
        job.spec["models"] = {"scorer": scorer, "proctor": drafter}
        for persona in job.spec["cast"]:
            persona["model"] = students[persona["model"]]
        job.save(update_fields=["spec"])


class Migration(migrations.Migration):
    dependencies = [
        ("critique", "0005_give_every_workspace_its_prompts"),
        ("jobs", "0001_initial"),
        ("proctor", "0001_initial"),
    ]

    operations = [
        migrations.RunPython(name_experiments_models, migrations.RunPython.noop),
        migrations.RunPython(name_simulations_models, migrations.RunPython.noop),
    ]
