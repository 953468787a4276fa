from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("scoring", "0001_initial"),
    ]

    operations = [
        migrations.AlterField(
            model_name="result",
            name="flag",
            field=models.CharField(
                blank=True,
                choices=[
                    ("off_topic", "Off topic"),
                    ("instructs_scorer", "Tries to instruct the scorer"),
                    ("distress", "Possible distress"),
                    ("filtered", "Blocked by the provider's filter"),
                ],
                max_length=20,
            ),
        ),
    ]
