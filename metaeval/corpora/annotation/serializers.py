"""The shapes of the API, which the editor and the commands use too."""

from typing import Any

import msgspec
from django.contrib.auth.models import User
from rest_framework import serializers

from metaeval.api import Strict
from metaeval.corpora.annotation.answers import own_opinion
from metaeval.corpora.annotation.marks import Mark, Posted
from metaeval.corpora.annotation.outcomes import Opinion, opinions_of
from metaeval.corpora.annotation.queueing import claims_of
from metaeval.corpora.annotation.sets import state_counts
from metaeval.corpora.models import AnnotationSet, Claim, Concept, Passage, complete_corpora
from metaeval.formats.annotations.roles import target_roles

MAX_METAPHORS = 50
MAX_NOTE = 2000


class SpanField(serializers.ListField):
    """`[start, end]` in code points, the end exclusive."""

    child = serializers.IntegerField(min_value=0)

    def __init__(self, **options: Any) -> None:
        super().__init__(min_length=2, max_length=2, **options)

    def to_internal_value(self, data: Any) -> Any:
        return tuple(super().to_internal_value(data))


def _names() -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(), max_length=20)


class SpansSerializer(Strict):
    source_span = SpanField()
    target_span = SpanField()


class SuggestionSerializer(Strict):
    knowledge_base = serializers.CharField()
    source_concepts = _names()
    target_concepts = _names()


class MetaphorSerializer(Strict):
    source_span = SpanField(allow_null=True)
    target_span = SpanField(allow_null=True)
    source_concepts = _names()
    target_concepts = _names()
    target_roles = serializers.ListField(
        child=serializers.CharField(max_length=50),
        max_length=20,
        required=False,
        help_text="Such as Threat. If left out, the stored ones stay.",
    )
    is_metaphor = serializers.BooleanField(
        default=True, allow_null=True, help_text="Only imported labels can be literal."
    )
    suggested = SuggestionSerializer(read_only=True, allow_null=True)

    def validate(self, attrs: Any) -> Mark:
        return Posted(**attrs)


class AnswerSerializer(Strict):
    metaphors = serializers.ListField(
        child=MetaphorSerializer(), max_length=MAX_METAPHORS, help_text="Empty for no metaphor."
    )
    note = serializers.CharField(default="", allow_blank=True, max_length=MAX_NOTE)
    version = serializers.IntegerField(default=0, help_text="The sentence's, as you last got it.")


class VersionSerializer(Strict):
    version = serializers.IntegerField()


class TaskSerializer(Strict):
    """Describes `task_of`."""

    number = serializers.IntegerField()
    lang = serializers.CharField()
    text = serializers.CharField()
    metaphors = MetaphorSerializer(many=True)
    note = serializers.CharField()
    version = serializers.IntegerField(help_text="0 until you have answered.")
    previous = serializers.IntegerField(allow_null=True)


def metaphors_of(text: str, marks: list[Mark]) -> list[dict[str, Any]]:
    shown = [name for name in MetaphorSerializer._declared_fields if name in Mark.__struct_fields__]
    return [
        {name: msgspec.to_builtins(getattr(mark, name)) for name in shown}
        | {"target_roles": target_roles(text, mark.roles, mark.target_span)}
        for mark in marks
    ]


def task_of(claim: Claim) -> dict[str, Any]:
    """A sentence with the annotator's own answer, and nobody else's."""
    passage = claim.passage
    own = own_opinion(opinions_of([passage.pk])[passage.pk], claim.user_id) or Opinion("", [])
    earlier = claims_of(claim.user_id, passage.annotation_set_id).filter(
        held_until__lt=claim.held_until
    )
    return {
        "number": passage.number,
        "lang": passage.lang,
        "text": passage.text,
        "metaphors": metaphors_of(passage.text, own.marks),
        "note": own.note,
        "version": own.version,
        "previous": earlier.values_list("passage__number", flat=True).first(),
    }


class WorkloadSerializer(Strict):
    id = serializers.IntegerField()
    name = serializers.CharField()
    is_open = serializers.BooleanField()
    answered = serializers.IntegerField()
    left = serializers.IntegerField()


class ClaimSerializer(serializers.ModelSerializer):
    number = serializers.IntegerField(source="passage.number")
    text = serializers.CharField(source="passage.text")

    class Meta:
        model = Claim
        fields = ["number", "text", "state"]


class ConceptSerializer(Strict, serializers.ModelSerializer):
    class Meta:
        model = Concept
        fields = ["id", "side", "name", "description", "is_retired"]
        validators: list[Any] = []  # the inventory also knows a name in another spelling


class GuideSerializer(Strict):
    name = serializers.CharField()
    instructions = serializers.CharField()
    suggests = serializers.BooleanField()
    concepts = ConceptSerializer(many=True)


class AnnotationSetSerializer(Strict, serializers.ModelSerializer):
    name = serializers.CharField()
    annotators = serializers.SlugRelatedField(
        "username", many=True, required=False, queryset=User.objects.all()
    )
    is_open = serializers.BooleanField(default=True)  # else a form without it would say false
    sentences = serializers.SerializerMethodField()

    class Meta:
        model = AnnotationSet
        fields = [
            *("id", "name", "annotators_per_sentence", "annotators", "instructions"),
            *("knowledge_base", "is_open", "sentences"),
        ]

    def get_sentences(self, annotation_set: AnnotationSet) -> dict[str, int]:
        counts = self.context.get("counts") or state_counts([annotation_set])
        return counts[annotation_set.pk]


class FilesSerializer(Strict):
    files = serializers.ListField(child=serializers.FileField(), allow_empty=False)
    lang = serializers.CharField(default="", allow_blank=True, help_text="Where files name none.")
    encoding = serializers.CharField(default="utf-8")
    text_only = serializers.BooleanField(default=False, help_text="Leave the labels out.")


class SampleSerializer(Strict):
    corpus = serializers.PrimaryKeyRelatedField(queryset=complete_corpora())
    lang = serializers.CharField(default="", allow_blank=True)
    containing = serializers.CharField(default="", allow_blank=True)
    sample = serializers.IntegerField(default=None, allow_null=True, min_value=1)


class OpinionSerializer(Strict):
    annotator = serializers.CharField(source="author")
    is_settlement = serializers.BooleanField()
    metaphors = MetaphorSerializer(many=True, source="marks")
    note = serializers.CharField()
    version = serializers.IntegerField()


class PassageSerializer(serializers.ModelSerializer):
    id = serializers.CharField(source="key")
    answers = OpinionSerializer(many=True)
    replaced = OpinionSerializer(many=True)

    class Meta:
        model = Passage
        fields = ["number", "id", "lang", "text", "state", "version", "answers", "replaced"]


def passages_with_answers(passages: list[Passage]) -> Any:
    ids = [passage.pk for passage in passages]
    answers, replaced = opinions_of(ids), opinions_of(ids, current=False)
    rows = [vars(p) | {"answers": answers[p.pk], "replaced": replaced[p.pk]} for p in passages]
    return PassageSerializer(rows, many=True).data
