from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0003_say_that_a_cap_is_never_passed"),
    ]

    operations = [
        migrations.AddField(
            model_name="workspace",
            name="retention_covers_imports",
            field=models.BooleanField(default=False, editable=False),
        ),
        migrations.AddField(
            model_name="workspace",
            name="retention_days",
            field=models.PositiveSmallIntegerField(editable=False, null=True),
        ),
    ]
