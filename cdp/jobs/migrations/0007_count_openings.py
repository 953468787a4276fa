from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("jobs", "0006_offer_the_local_model"),
    ]

    operations = [
        migrations.AddField(
            model_name="localoffer",
            name="openings",
            field=models.PositiveSmallIntegerField(default=0),
        ),
    ]
