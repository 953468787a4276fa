from django.apps.registry import Apps
from django.db import migrations, models

CODES = {"Misspelt": "misspelt", "In capitals": "capitals", "With a plea": "plea"}


def store_codes(apps: Apps, schema_editor: object) -> None:
    results = apps.get_model("scoring", "Result")._base_manager
    for name, code in CODES.items():
        results.filter(run__purpose="robustness", variation=name).update(variation=code)

    for approval in apps.get_model("scoring", "Approval").objects.filter(evidence__has_key="robustness"):
        for counts in approval.evidence["robustness"]:
            counts["variation"] = CODES.get(counts["variation"], counts["variation"])
        approval.save(update_fields=["evidence"])

    apps.get_model("scoring", "Run").objects.filter(purpose="rival").update(purpose="other_scorer")


class Migration(migrations.Migration):
    dependencies = [("scoring", "0003_name_each_runs_engine")]

    operations = [
        migrations.AlterField(
            model_name="result",
            name="variation",
            field=models.CharField(
                blank=True,
                choices=[("misspelt", "Misspelt"), ("capitals", "In capitals"), ("plea", "With a plea")],
                max_length=20,
            ),
        ),
        migrations.AlterField(
            model_name="run",
            name="purpose",
            field=models.CharField(
                choices=[
                    ("working", "Run"),
                    ("sealed", "Confirmation run"),
                    ("trial", "Trial of a proposal"),
                    ("other_scorer", "Trial of another scorer"),
                    ("repeat", "Repeat"),
                    ("robustness", "Robustness check"),
                ],
                default="working",
                max_length=12,
            ),
        ),
        migrations.RunPython(store_codes),
    ]
