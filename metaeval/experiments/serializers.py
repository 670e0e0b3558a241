"""The shapes of the runs API."""

from typing import Any

from rest_framework import serializers

from generation.settings import SIZES
from metaeval.api import Strict
from metaeval.corpora.models import complete_corpora
from metaeval.experiments import pipeline, results
from metaeval.experiments.forms import LABELLED, MAX_SEED
from metaeval.experiments.models import Generated, Pair, Run, Stage
from metaeval.formats.pairs import MAX_PAIRS


class StageSerializer(serializers.ModelSerializer):
    state = serializers.CharField()

    class Meta:
        model = Stage
        fields = ["role", "title", "state", "job", "seconds", "result"]


class RunSerializer(serializers.ModelSerializer):
    state = serializers.SerializerMethodField(help_text="running, done, failed or stopped")
    problems = serializers.SerializerMethodField()
    measures = serializers.SerializerMethodField(help_text="The paper's Table 1, a row a system.")
    stages = StageSerializer(many=True)

    class Meta:
        model = Run
        fields = [
            *("id", "name", "corpus", "gold", "size", "state", "problems", "measures", "stages"),
            *("settings", "created_at"),
        ]

    def get_state(self, run: Run) -> str:
        return pipeline.state_of(run)

    def get_problems(self, run: Run) -> list[str]:
        return pipeline.problems_of(run)

    def get_measures(self, run: Run) -> list[dict[str, Any]]:
        return run.result_of("measures").get("table", [])


class NewRunSerializer(Strict):
    name = serializers.CharField(max_length=100)
    corpus = serializers.PrimaryKeyRelatedField(queryset=complete_corpora())
    size = serializers.ChoiceField(list(SIZES), default="small")
    gold = serializers.PrimaryKeyRelatedField(queryset=LABELLED, required=False)
    verbs = serializers.ListField(child=serializers.CharField(max_length=100), required=False)
    epsilon = serializers.FloatField(min_value=-1, max_value=1, default=0.6)
    seed = serializers.IntegerField(min_value=0, max_value=MAX_SEED, default=0)


class PairSerializer(serializers.ModelSerializer):
    class Meta:
        model = Pair
        fields = ["id", "verb", "fit", "count", "examples", "state"]


class WordsSerializer(Strict):
    verb = serializers.CharField(max_length=100)
    fit = serializers.CharField(max_length=100, default="", allow_blank=True)


class RejectionSerializer(Strict):
    rejected = serializers.BooleanField()


class GenerateSerializer(Strict):
    pairs = serializers.ListField(child=WordsSerializer(), min_length=1, max_length=MAX_PAIRS)


class GeneratedSerializer(serializers.ModelSerializer):
    sentences = serializers.SerializerMethodField()

    class Meta:
        model = Generated
        fields = ["verb", "fit", "sentences"]

    def get_sentences(self, row: Generated) -> dict[str, str]:
        return results.texts_of(row)


class GoldStudySerializer(Strict):
    name = serializers.CharField(max_length=100)
    gold = serializers.PrimaryKeyRelatedField(queryset=LABELLED)
    items = serializers.IntegerField(min_value=1, max_value=10_000, default=80)
    raters_per_item = serializers.IntegerField(min_value=1, max_value=1000, default=5)
    seed = serializers.IntegerField(min_value=0, max_value=MAX_SEED, default=0)
    pretrained = serializers.BooleanField(default=False, help_text="Add it as a seventh system.")
