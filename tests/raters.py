"""Studies to test with, and a rater who uses the forms with no cookies and no script."""

import csv
import io
from datetime import timedelta
from urllib.parse import urlencode

from bs4 import BeautifulSoup
from django.test import Client
from django.utils import timezone

from metaeval.formats.sources import Source
from metaeval.studies.editing import draft_study
from metaeval.studies.exporting import write_table
from metaeval.studies.importing import import_outputs
from metaeval.studies.quality.setup import import_controls

PUBLIC_URL = "https://rate.example.org"  # only ever printed: tests reach the server on loopback
SYSTEMS = ("sysalpha", "sysbeta", "sysgamma")


def outputs_csv(items=3, systems=SYSTEMS, first=0):
    """The text of item 4 by the second system is `Text 4 of kind 2 melts.`"""
    rows = [
        f"key{item},{system},Text {item} of kind {kind} melts.,melt"
        for item in range(first, first + items)
        for kind, system in enumerate(systems, 1)
    ]
    return "\n".join(["item,system,text,verb", *rows, ""])


def score_of_kind(text, criterion):
    """Depends on both the output and the criterion, so that a mix-up of either shows."""
    return (int(text.split()[4]) + criterion) % 5 + 1


def make_study(table=None, options=None, **fields):
    study = draft_study(**{"name": "study", "state": "open"} | fields)
    add_outputs(study, table or outputs_csv(), options)
    return study


def add_outputs(study, table, options=None):
    return import_outputs(study, io.BytesIO(table.encode()), "outputs.csv", options)


def add_controls(study, table):
    import_controls(study, Source(io.BytesIO(table.encode()), "checks.csv"))
    study.refresh_from_db()


def exported(study, table="ratings"):
    study.refresh_from_db()
    text = io.StringIO()
    write_table(study, table, text)
    return list(csv.DictReader(io.StringIO(text.getvalue())))


def let_leases_run_out(study):
    study.tasks.update(held_until=timezone.now() - timedelta(seconds=1))


class Visitor:
    def __init__(self, link, participant=None, client=None, **parameters):
        query = urlencode(parameters) if participant is None else f"participant={participant}"
        self.link = f"{getattr(link, 'raters_path', link)}?{query}"
        self.client = client or Client(enforce_csrf_checks=True)
        self.open()

    def open(self):
        return self._show(self.client.get(self.link))

    def post(self, form):
        return self._show(self.client.post(self.action, data=form))

    def _show(self, response):
        assert response.status_code == 200
        assert not response.cookies
        self.html = response.text
        self.page = BeautifulSoup(self.html, "html.parser")
        self.text = self.page.main.get_text(" ", strip=True)
        if self.page.form and self.page.form["action"].startswith("/"):  # never a platform's
            self.action = self.page.form["action"]
        return self

    def begin(self):
        return self.post({"consent": "yes"}).post({"start": "yes"})

    @property
    def heading(self):
        return self.page.h1.text

    @property
    def texts(self):
        return [text.text for text in self.page.select(".text")]

    @property
    def code(self):
        code = self.page.select_one("#completion-code")
        return code and code.text

    @property
    def way_back(self):
        link = self.page.select_one("#way-back")
        return link and link["href"]

    def filled(self, score=3):
        """The form on screen; `score` is a number, or a function of a text and a criterion."""
        form = {field["name"]: field["value"] for field in self.page.select("[type=hidden]")}
        for row in self.page.select(".row"):
            for cell in row.select("fieldset"):
                name = cell.input["name"]
                criterion = int(name.partition("_")[2])
                form[name] = score(row.p.text, criterion) if callable(score) else score
        return form

    def answer(self, score=3):
        return self.post(self.filled(score))

    def finish(self, score=3):
        while self.texts:
            self.answer(score)
        return self
