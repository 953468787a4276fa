from datetime import timedelta

from django.apps.registry import Apps
from django.db import migrations, models
from django.utils import timezone


def dismiss_old_cancelled_jobs(apps: Apps, schema_editor: object) -> None:
    """Pages used to hide a cancelled job after an hour, and those must not come back."""
    cancelled = apps.get_model("jobs", "Job").objects.filter(state="cancelled")
    cancelled.filter(created_at__lt=timezone.now() - timedelta(hours=1)).update(is_dismissed=True)


class Migration(migrations.Migration):
    dependencies = [("jobs", "0002_remember_connection_tests")]

    operations = [
        migrations.AddField(model_name="job", name="is_dismissed", field=models.BooleanField(default=False)),
        migrations.RunPython(dismiss_old_cancelled_jobs, migrations.RunPython.noop),
    ]
