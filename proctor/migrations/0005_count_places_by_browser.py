from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("proctor", "0004_hold_back_flagged_responses"),
    ]

    operations = [
        migrations.AddField(
            model_name="conversation",
            name="browser",
            field=models.CharField(blank=True, editable=False, max_length=16),
        ),
        migrations.AddField(
            model_name="conversation",
            name="holds_place",
            field=models.BooleanField(default=True),
        ),
    ]
