"""What a run has produced."""

import csv
from collections.abc import Iterable, Iterator
from typing import IO, NamedTuple

from django.db.models import QuerySet
from tabulate import tabulate

from generation.coverage import SYSTEMS
from generation.text import detokenise
from metaeval.experiments.models import Generated, Run
from metaeval.formats.spreadsheets import as_text

# Each column's key, heading and format, by the role of the stage that makes the table.
COLUMNS = {
    "measures": [
        ("system", "System", ""),
        ("average_length", "Average length", ".2f"),
        ("tokens", "Tokens", ","),
        ("distinct_words", "Distinct words", ","),
        ("perplexity", "Perplexity", ".1f"),
        ("with_verb", "Hold the verb", ".1%"),
        ("novel", "Not in the corpus", ".1%"),
    ],
    "detector": [
        ("method", "Method", ""),
        ("precision", "Precision", ".3f"),
        ("recall", "Recall", ".3f"),
        ("f1", "F1", ".3f"),
        ("accuracy", "Accuracy", ".3f"),
    ],
}


class Output(NamedTuple):
    verb: str
    fit: str
    system: str
    text: str

    @property
    def item(self) -> str:
        return f"{self.verb}/{self.fit}"


def table_of(run: Run, role: str) -> list[list[str]]:
    """Headings and then rows, as they are shown; empty until the stage is done."""
    result, columns = run.result_of(role), COLUMNS[role]
    if not result:
        return []
    rows = [[format(row[key], style) for key, _, style in columns] for row in result["table"]]
    return [[heading for _, heading, _ in columns], *rows]


def tables_as_text(run: Run) -> str:
    tables = filter(None, (table_of(run, role) for role in COLUMNS))
    return "\n\n".join(tabulate(table, "firstrow", disable_numparse=True) for table in tables)


def generated_in(run: Run) -> QuerySet[Generated]:
    return Generated.objects.filter(stage__runs=run).order_by("verb", "fit")


def texts_of(row: Generated) -> dict[str, str]:
    return {system: detokenise(row.sentences[system]) for system in SYSTEMS}


def outputs_of(run: Run) -> Iterator[Output]:
    for row in generated_in(run):
        yield from (Output(row.verb, row.fit, *written) for written in texts_of(row).items())


def write_outputs(
    outputs: Iterable[Output], file: IO[str], *, for_spreadsheet: bool = True
) -> None:
    """As the table that a study is made from."""
    writer = csv.writer(file)
    writer.writerow(("item", "system", "text", "verb"))
    for output in outputs:
        cells = (output.item, output.system, output.text, output.verb)
        writer.writerow(map(as_text, cells) if for_spreadsheet else cells)
