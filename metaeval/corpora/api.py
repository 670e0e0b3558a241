from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from metaeval.api import PagedActions, Strict, validated
from metaeval.corpora.library import delete_corpus, search
from metaeval.corpora.models import Corpus, Sentence, VerbLabel, complete_corpora
from metaeval.corpora.tasks import start_corpus_import
from metaeval.jobs.api import JobSerializer, job_response


class CorpusSerializer(serializers.ModelSerializer):
    class Meta:
        model = Corpus
        fields = ["id", "name", "sentence_count", "label_count", "created_at"]


class NewCorpusSerializer(Strict):
    name = serializers.CharField(max_length=100)
    files = serializers.ListField(child=serializers.FileField(), allow_empty=False)
    encoding = serializers.CharField(default="utf-8")


class VerbLabelSerializer(serializers.ModelSerializer):
    class Meta:
        model = VerbLabel
        fields = ["start", "end", "lemma", "is_metaphor", "confidence"]


class SentenceSerializer(serializers.ModelSerializer):
    labels = VerbLabelSerializer(many=True)

    class Meta:
        model = Sentence
        fields = ["number", "text", "labels"]


class CorpusViewSet(
    PagedActions, mixins.ListModelMixin, mixins.RetrieveModelMixin, mixins.DestroyModelMixin
):
    """Corpora of raw text or of labelled metaphors."""

    queryset = complete_corpora()
    serializer_class = CorpusSerializer
    lookup_value_converter = "int"

    @extend_schema(
        request={"multipart/form-data": NewCorpusSerializer}, responses={202: JobSerializer}
    )
    def create(self, request: Request) -> Response:
        """Import files. The finished job's result names the corpus."""
        return job_response(request, start_corpus_import(**validated(NewCorpusSerializer, request)))

    def perform_destroy(self, instance: Corpus) -> None:
        delete_corpus(instance)

    @extend_schema(
        parameters=[OpenApiParameter("q", description="Words that a sentence must hold.")],
        responses=SentenceSerializer(many=True),
    )
    @action(detail=True)
    def sentences(self, request: Request, pk: int) -> Response:
        """The sentences, in order."""
        found = search(self.get_object(), request.query_params.get("q", ""))
        return self.paged(found, SentenceSerializer)
