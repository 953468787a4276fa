from django.apps.registry import Apps
from django.db import migrations, models


def name_the_built_in_scorer(apps: Apps, schema_editor: object) -> None:
    apps.get_model("scoring", "Run").objects.filter(model_names=[]).update(engine_name="builtin")


class Migration(migrations.Migration):
    dependencies = [("scoring", "0002_flag_filtered_text")]

    operations = [
        migrations.AddField(
            model_name="run",
            name="engine_name",
            field=models.CharField(default="models", max_length=30),
            preserve_default=False,
        ),
        migrations.RunPython(name_the_built_in_scorer, migrations.RunPython.noop),
    ]
