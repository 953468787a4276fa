from django.apps.registry import Apps
from django.db import migrations, models


def name_the_built_in_scorer(apps: Apps, schema_editor: object) -> None:
    apps.get_model("proctor", "Bot").objects.filter(scorer_pins=[]).update(engine_name="builtin")


class Migration(migrations.Migration):
    dependencies = [("proctor", "0007_keep_read_alerts_a_while")]

    operations = [
        migrations.AddField(
            model_name="bot",
            name="engine_name",
            field=models.CharField(default="models", max_length=30),
            preserve_default=False,
        ),
        migrations.RunPython(name_the_built_in_scorer, migrations.RunPython.noop),
    ]
