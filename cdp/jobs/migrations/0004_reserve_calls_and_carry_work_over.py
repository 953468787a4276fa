import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0002_name_the_email_rule"),
        ("items", "0001_initial"),
        ("jobs", "0003_dismiss_jobs"),
    ]

    operations = [
        migrations.AddField(
            model_name="connection",
            name="former_addresses",
            field=models.JSONField(default=list, editable=False),
        ),
        migrations.CreateModel(
            name="Reservation",
            fields=[
                ("id", models.UUIDField(primary_key=True, serialize=False)),
                ("calls", models.PositiveIntegerField()),
                ("cost", models.FloatField()),
                ("keeps_student_waiting", models.BooleanField()),
                ("expires_at", models.DateTimeField()),
                (
                    "item",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="items.item",
                    ),
                ),
                (
                    "workspace",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="accounts.workspace"
                    ),
                ),
            ],
        ),
    ]
