"""Reading the mapping of a whole corpus."""

from collections.abc import Iterator, Mapping

from django.db.models import QuerySet

from metaeval import sql
from metaeval.experiments.knowledge.models import Mapped, Survey

EXPORTED = ("lang", "text", "source", "target", "confidence", "explanation", "roles")
CHUNK = 2000


def complete_surveys() -> QuerySet[Survey]:
    return Survey.objects.exclude(sentence_count=None)


def answers_in(survey: Survey, wanted: Mapping[str, str]) -> QuerySet[Mapped]:
    """With the `source` and `target` that are wanted, if any are."""
    concepts = {side: wanted.get(side, "").replace("\0", "") for side in ("source", "target")}
    return survey.answers.filter(**{side: name for side, name in concepts.items() if name})


def json_lines(survey: Survey) -> Iterator[str]:
    last = 0
    while rows := list(survey.answers.filter(pk__gt=last).values("pk", "key", *EXPORTED)[:CHUNK]):
        last = rows[-1]["pk"]
        for row in rows:
            yield sql.as_json({"id": row["key"]} | {name: row[name] for name in EXPORTED}) + "\n"
