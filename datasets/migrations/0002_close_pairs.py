from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("datasets", "0001_initial")]

    operations = [
        migrations.AlterField(
            model_name="pair",
            name="kind",
            field=models.CharField(
                choices=[
                    ("duplicate", "Same content"),
                    ("numbers_differ", "Numbers differ"),
                    ("meaning_differs", "Meaning differs"),
                    ("close", "Worded differently"),
                ],
                max_length=20,
            ),
        ),
        migrations.AddField(
            model_name="pair",
            name="kept_labels",
            field=models.CharField(blank=True, max_length=21),
        ),
    ]
