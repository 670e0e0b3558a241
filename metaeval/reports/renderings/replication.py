"""The replication archive: all that `analyze` needs to make the report again, and the figures."""

import csv
import io
import zipfile
from collections.abc import Iterator

import msgspec

from metaeval.formats.metrics import write_metrics
from metaeval.formats.ratings import COUNTED, SIMULATED
from metaeval.formats.spreadsheets import EXCEL_ENCODING, as_text
from metaeval.reports.archive import METRICS, RATINGS, STUDY, StudyFile
from metaeval.reports.dataset import STANDING_NAMES, Dataset, arrange
from metaeval.reports.document import Figure, outline
from metaeval.reports.inputs import Evidence
from metaeval.reports.renderings import html, plain
from metaeval.reports.wording import Report

CHUNK = 50_000
README = f"""\
To make the report again: metaeval analyze THIS_ARCHIVE.zip

{RATINGS}   A row for each rating. Raters have pseudonyms. `output` is equal where systems shared
              one text, and so one answer. `text` stands on the first row of its output. `status`
              is `excluded` for an excluded rater, and `replacement` for a rating that counts in
              the place of such a one.
{METRICS}   Automatic metrics, if the study has any.
{STUDY}    The criteria, how the study was run, and the settings of the analysis.
report.*      The report.
figures/      Its figures.
"""


def as_archive(report: Report, evidence: Evidence) -> bytes:
    about = msgspec.structs.replace(evidence.about, notes=report["notes"])
    study = msgspec.json.encode(StudyFile(about, evidence.settings))
    files = {
        "README.txt": README.encode(),
        RATINGS: _ratings(arrange(evidence)[0], evidence),
        STUDY: msgspec.json.format(study),
        "report.json": plain.as_json(report),
        "report.html": html.as_html(report),
    }
    if evidence.metrics:
        files[METRICS] = write_metrics(evidence.metrics)
    figures = [b for part in outline(report) for b in part.blocks if isinstance(b, Figure)]
    for number, figure in enumerate(figures, 1):
        files[f"figures/{number:02}-{figure.kind}.svg"] = figure.drawing.svg().encode()
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)  # with no date, so equal reports give equal archives
            entry.external_attr = 0o644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED, compresslevel=3)
    return packed.getvalue()


def _ratings(data: Dataset, evidence: Evidence) -> bytes:
    file = io.TextIOWrapper(io.BytesIO(), EXCEL_ENCODING, newline="")
    writer = csv.writer(file)
    writer.writerow(["item", "system", "rater", "criterion", "score", "output", "status", "text"])
    writer.writerows(_rows(data, evidence))
    return file.detach().getvalue()


def _rows(data: Dataset, evidence: Evidence) -> Iterator[tuple[object, ...]]:
    texts = evidence.texts(data.items)
    unwritten = {
        (item, system): texts[name][data.systems[system]]
        for item, name in enumerate(data.items)
        for system in range(len(data.systems))
        if data.systems[system] in texts.get(name, ())
    }
    items, systems, criteria = (
        list(map(as_text, names)) for names in (data.items, data.systems, data.criteria)
    )
    simulated = {COUNTED: SIMULATED} if evidence.about.simulated else {}
    statuses = [simulated.get(name, name) for name in STANDING_NAMES]
    r = data.ratings
    columns = (r.item, r.system, r.rater, data.criterion, r.score, r.output, data.standing)
    for at in range(0, len(r.score), CHUNK):
        chunk = zip(*(column[at : at + CHUNK].tolist() for column in columns), strict=True)
        for item, system, rater, criterion, score, output, standing in chunk:
            text = unwritten.pop((item, system), "")
            yield (
                *(items[item], systems[system], f"R{rater + 1}", criteria[criterion]),
                *(_number(score), output + 1, statuses[standing], text and as_text(text)),
            )


def _number(score: float) -> float:
    return int(score) if score.is_integer() else score
