from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("jobs", "0004_reserve_calls_and_carry_work_over"),
    ]

    operations = [
        migrations.AddField(
            model_name="job",
            name="cleared_units",
            field=models.PositiveIntegerField(default=0),
        ),
    ]
