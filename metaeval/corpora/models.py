from django.db import models
from django.db.models import QuerySet
from django.utils import timezone


class Corpus(models.Model):
    # An import fills a corpus in many short transactions. It has no name, and is hidden, till done.
    name = models.CharField(max_length=100, unique=True, null=True)  # noqa: DJ001
    digest = models.CharField(max_length=64)  # of its files, so that work on it can be reused
    sentence_count = models.PositiveIntegerField(default=0)
    label_count = models.PositiveIntegerField(default=0)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.name or ""


def complete_corpora() -> QuerySet[Corpus]:
    return Corpus.objects.exclude(name=None)


class Sentence(models.Model):
    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="sentences", db_index=False)
    number = models.PositiveIntegerField()  # from 1, in the order of the files
    text = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["corpus", "number"], name="sentence_order")]


class VerbLabel(models.Model):
    """Whether a verb is a metaphor in its sentence. Offsets are code points, the end exclusive."""

    sentence = models.ForeignKey(Sentence, models.CASCADE, related_name="labels")
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    lemma = models.TextField()
    is_metaphor = models.BooleanField()
    confidence = models.FloatField()

    @property
    def parts(self) -> tuple[str, str, str]:
        """The text before the verb, the verb, and the text after it."""
        text = self.sentence.text
        return text[: self.start], text[self.start : self.end], text[self.end :]
