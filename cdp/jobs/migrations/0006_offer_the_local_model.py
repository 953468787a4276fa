from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("jobs", "0005_count_cleared_units"),
    ]

    operations = [
        migrations.CreateModel(
            name="LocalOffer",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("source", models.CharField(max_length=500, unique=True)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("downloading", "Downloading"),
                            ("stopped", "Stopped"),
                            ("on", "On"),
                            ("off", "Off"),
                        ],
                        max_length=12,
                    ),
                ),
                ("cause", models.TextField(blank=True)),
                ("bytes_here", models.PositiveBigIntegerField(default=0)),
                ("bytes_in_all", models.PositiveBigIntegerField(default=0)),
                ("holder", models.CharField(blank=True, max_length=300)),
                ("held_until", models.DateTimeField(null=True)),
            ],
        ),
    ]
