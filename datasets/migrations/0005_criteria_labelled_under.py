import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("criteria", "0003_number_criteria"),
        ("datasets", "0004_optional_columns"),
    ]

    operations = [
        migrations.AddField(
            model_name="response",
            name="criteria_labelled_under",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="criteria.version",
            ),
        ),
    ]
