"""Annotators who work through the API, and a stand-in for a knowledge base."""

import io
import json

from django.contrib.auth.models import User
from django.test import Client

from metaeval.accounts.roles import set_role
from metaeval.corpora.annotation.importing import add_sentences
from metaeval.corpora.annotation.sets import create_set
from metaeval.formats.annotations import Annotation, read_annotations
from metaeval.formats.sources import Source

TEXT = "They sank into poverty under heavy taxes"


def knowledge_base_names():
    return ["tiny"]


def suggest(name, lang, source_words, target_words):
    known = {("tiny", "sank", "poverty"): (["body of water", "NOT_THERE", "ABYSS"], ["POVERTY"])}
    return known.get((name, source_words, target_words), ([], []))


def metaphor(source=(5, 9), target=(15, 22), sources=("ABYSS",), targets=("POVERTY",)):
    return {
        "source_span": source and list(source),
        "target_span": target and list(target),
        "source_concepts": list(sources),
        "target_concepts": list(targets),
    }


def make_set(texts=(TEXT,), lang="en", name="s", **settings):
    made = create_set(name, **settings)
    add_sentences(made, [Annotation(f"t{n}", lang, text) for n, text in enumerate(texts, 1)])
    return made


def records(content, name="a.jsonl", **options):
    if not isinstance(content, str | bytes):
        content = "\n".join(map(json.dumps, content))
    data = content.encode() if isinstance(content, str) else content
    return list(read_annotations(Source(io.BytesIO(data), name), **options))


def exported(researcher, annotation_set, content="gold"):
    reply = researcher.get(f"/api/annotation-sets/{annotation_set.pk}/export/{content}/jsonl/")
    return [json.loads(line) for line in reply.getvalue().splitlines()]


class Person:
    def __init__(self, name, annotation_set):
        self.user = User.objects.get_or_create(username=name)[0]
        set_role(self.user, "annotator")
        self.client = Client()
        self.client.force_login(self.user)
        self.api = f"/api/queue/{annotation_set.pk}/"

    def next(self):
        reply = self.client.post(f"{self.api}next/")
        return reply.json()["number"] if reply.status_code != 204 else None

    def put(self, number, *metaphors, **more):
        body = {"metaphors": metaphors, **more}
        return self.client.put(f"{self.api}sentences/{number}/", body, "application/json")

    def answer(self, *metaphors, **more):
        number = self.next()
        reply = self.put(number, *metaphors, **more)
        assert reply.status_code == 200, reply.text
        return number

    def task(self, number):
        return self.client.get(f"{self.api}sentences/{number}/").json()
