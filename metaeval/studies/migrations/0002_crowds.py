from typing import Any

import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import metaeval.studies.columns
import metaeval.studies.models
import metaeval.studies.options


def fill_new_columns(apps: Any, schema_editor: Any) -> None:
    for study in apps.get_model("studies", "Study").objects.all():
        study.recruitment = metaeval.studies.options.Recruitment()  # with codes of its own
        study.save(update_fields=["recruitment"])
    tasks, raters = (apps.get_model("studies", name).objects for name in ("Task", "Rater"))
    tasks.update(arrival=models.F("place"))
    for rater in raters.all():
        rater.seen_at = rater.consented_at
        answered = tasks.filter(rater=rater, answered_at__isnull=False).order_by("answered_at")
        for moment in answered.values_list("answered_at", flat=True):
            rater.seconds += min((moment - rater.seen_at).total_seconds(), 600)
            rater.seen_at = moment
        rater.save(update_fields=["seconds", "seen_at"])
    if schema_editor.connection.vendor == "postgresql":  # or it refuses to add the indexes
        schema_editor.execute("SET CONSTRAINTS ALL IMMEDIATE")


class Migration(migrations.Migration):
    dependencies = [
        ("studies", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Decision",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("action", models.CharField(max_length=40)),
                ("reason", models.TextField(blank=True)),
                ("by", models.TextField()),
                ("made_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "ordering": ["-id"],
            },
        ),
        migrations.CreateModel(
            name="Invitation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("participant", models.CharField(max_length=200)),
                ("folded_id", models.TextField()),
                (
                    "key",
                    models.CharField(
                        default=metaeval.studies.models.new_key, max_length=40, unique=True
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="ProlificStudy",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("remote_id", models.CharField(blank=True, max_length=64)),
                ("status", models.CharField(blank=True, max_length=40)),
                ("places", models.PositiveIntegerField(default=0)),
                ("requests_sent", models.PositiveIntegerField(default=0)),
                ("statuses", models.JSONField(default=dict)),
                ("strangers", models.PositiveIntegerField(default=0)),
                ("tried_at", models.DateTimeField(null=True)),
                ("synced_at", models.DateTimeField(null=True)),
                ("error", models.TextField(blank=True)),
            ],
        ),
        migrations.AddField(
            model_name="rater",
            name="approval_sent_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="rater",
            name="background",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="rater",
            name="bonus_paid_cents",
            field=models.PositiveBigIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="rater",
            name="checks",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="rater",
            name="excluded",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="rater",
            name="outcome",
            field=models.CharField(
                blank=True,
                choices=[
                    ("screened out", "Screened Out"),
                    ("unqualified", "Unqualified"),
                ],
                default="",
                max_length=20,
            ),
        ),
        migrations.AddField(
            model_name="rater",
            name="pay_held",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="rater",
            name="platform",
            field=models.CharField(default="link", max_length=20),
        ),
        migrations.AddField(
            model_name="rater",
            name="platform_status",
            field=models.CharField(blank=True, default="", max_length=40),
        ),
        migrations.AddField(
            model_name="rater",
            name="seconds",
            field=models.FloatField(default=0),
        ),
        migrations.AddField(
            model_name="rater",
            name="seen_at",
            field=models.DateTimeField(default=django.utils.timezone.now),
        ),
        migrations.AddField(
            model_name="rater",
            name="submission",
            field=models.CharField(blank=True, default="", max_length=200),
        ),
        migrations.AddField(
            model_name="study",
            name="check_count",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="study",
            name="exclusion",
            field=metaeval.studies.columns.OptionsField(metaeval.studies.options.ExclusionRules),
        ),
        migrations.AddField(
            model_name="study",
            name="p_values_seen_at",
            field=models.DateTimeField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="study",
            name="pay",
            field=metaeval.studies.columns.OptionsField(metaeval.studies.options.Pay),
        ),
        migrations.AddField(
            model_name="study",
            name="primary_criterion",
            field=models.CharField(blank=True, default="", max_length=60),
        ),
        migrations.AddField(
            model_name="study",
            name="primary_system",
            field=models.TextField(blank=True, default=""),
        ),
        migrations.AddField(
            model_name="study",
            name="quality",
            field=metaeval.studies.columns.OptionsField(metaeval.studies.options.Quality),
        ),
        migrations.AddField(
            model_name="study",
            name="recruitment",
            field=metaeval.studies.columns.OptionsField(metaeval.studies.options.Recruitment),
        ),
        migrations.AddField(
            model_name="study",
            name="revision",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="task",
            name="arrival",
            field=models.PositiveIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="task",
            name="comment",
            field=models.TextField(blank=True, default=""),
        ),
        migrations.AddField(
            model_name="task",
            name="misses",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="task",
            name="unjudged",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AlterField(
            model_name="study",
            name="consent",
            field=models.TextField(
                default="You are invited to rate short texts for a research study. Some of them may have been written by a computer.\n\nWe store your participant ID, your answers and the times at which you gave them, but not your IP address. Results may be published, and ratings may be shared without your ID.\n\nTaking part is voluntary. You can stop at any time by closing this page. To have your answers deleted, use the link at the foot of any later page.",
                validators=[django.core.validators.MaxLengthValidator(50000)],
            ),
        ),
        migrations.AlterField(
            model_name="task",
            name="item",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="tasks",
                to="studies.item",
            ),
        ),
        migrations.CreateModel(
            name="Assessment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("revision", models.PositiveIntegerField()),
                ("made_at", models.DateTimeField()),
                ("alphas", models.JSONField()),
                ("raters", models.JSONField()),
                (
                    "study",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, to="studies.study"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Control",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("practice", "Practice"),
                            ("qualification", "Qualification"),
                            ("instruction", "Instruction"),
                            ("nonsense", "Nonsense"),
                            ("gold", "Gold"),
                        ],
                        max_length=20,
                    ),
                ),
                ("key", models.CharField(max_length=200)),
                ("prompt", models.TextField(blank=True)),
                ("verb", models.TextField(blank=True)),
                ("verb_forms", models.JSONField(default=list)),
                ("texts", models.JSONField()),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="controls",
                        to="studies.study",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.AddField(
            model_name="task",
            name="control",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="tasks",
                to="studies.control",
            ),
        ),
        migrations.AddConstraint(
            model_name="task",
            constraint=models.UniqueConstraint(
                condition=models.Q(("control__isnull", False)),
                fields=("control", "rater"),
                name="one_task_a_rater_and_control",
            ),
        ),
        migrations.AddField(
            model_name="decision",
            name="rater",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="decisions",
                to="studies.rater",
            ),
        ),
        migrations.AddField(
            model_name="decision",
            name="study",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="decisions",
                to="studies.study",
            ),
        ),
        migrations.AddField(
            model_name="invitation",
            name="study",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="invitations",
                to="studies.study",
            ),
        ),
        migrations.AddField(
            model_name="prolificstudy",
            name="study",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE, to="studies.study"
            ),
        ),
        migrations.AddConstraint(
            model_name="invitation",
            constraint=models.UniqueConstraint(
                fields=("study", "folded_id"), name="one_invitation_an_id"
            ),
        ),
        migrations.AddField(
            model_name="rater",
            name="withdrawal",
            field=models.CharField(
                blank=True,
                choices=[("pending", "Pending"), ("confirmed", "Confirmed")],
                default="",
                max_length=20,
            ),
        ),
        migrations.AlterField(
            model_name="task",
            name="state",
            field=models.CharField(
                choices=[
                    ("held", "Held"),
                    ("released", "Released"),
                    ("answered", "Answered"),
                    ("withdrawn", "Withdrawn"),
                ],
                default="held",
                max_length=20,
            ),
        ),
        migrations.RunPython(fill_new_columns, migrations.RunPython.noop),
    ]
