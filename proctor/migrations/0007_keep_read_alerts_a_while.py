from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("proctor", "0006_score_missed_turns_later"),
    ]

    operations = [
        migrations.AddField(
            model_name="conversation",
            name="kept_until",
            field=models.DateTimeField(editable=False, null=True),
        ),
    ]
