from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("criteria", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="version",
            name="criterion_ids",
            field=models.JSONField(default=list),
        ),
    ]
