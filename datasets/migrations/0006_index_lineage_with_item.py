import uuid

from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("criteria", "0003_number_criteria"),
        ("datasets", "0005_criteria_labelled_under"),
        ("items", "0004_begin_each_history"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AlterField(
            model_name="response",
            name="lineage",
            field=models.UUIDField(default=uuid.uuid4, editable=False),
        ),
        migrations.AddIndex(
            model_name="response",
            index=models.Index(fields=["lineage", "item"], name="datasets_re_lineage_5b9e19_idx"),
        ),
    ]
