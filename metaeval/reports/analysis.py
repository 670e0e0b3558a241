"""The evidence in files of ratings that were made elsewhere."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct, field

from metaeval.errors import InputError
from metaeval.formats.metrics import Metrics, read_metrics
from metaeval.formats.names import composed, folded
from metaeval.formats.rating_columns import RatingColumns, parse_columns
from metaeval.formats.ratings import SIMULATED, RatingsReader, RatingTable
from metaeval.formats.scores import LARGEST
from metaeval.formats.sources import Source
from metaeval.reports.archive import read_archive
from metaeval.reports.inputs import About, Evidence, Scale, Settings, Texts

UNTITLED = "Ratings"
SHORTEST_ID = 3  # a shorter one tells nobody who is meant, and is found in any text


class Options(Struct):
    """Those left empty come from the files, or from the archive."""

    name: str = ""
    columns: RatingColumns = field(default_factory=RatingColumns)
    encoding: str = "utf-8"
    scale: tuple[float, float] | None = None
    exclude: list[str] = []
    primary_criterion: str = ""
    primary_system: str = ""
    mixed_model: bool = False
    seed: int | None = None


def options_from(
    columns: Iterable[str] = (),
    exclude: Iterable[str] = (),
    lowest: float | None = None,
    highest: float | None = None,
    **plain: Any,
) -> Options:
    """From what a user gave to the page, the API or the command."""
    options = Options(**{name: value for name, value in plain.items() if value not in ("", None)})
    options.columns = parse_columns(columns)
    options.exclude = [composed(rater.strip()) for rater in exclude if rater.strip()]
    if lowest is not None and highest is not None and -LARGEST <= lowest < highest <= LARGEST:
        options.scale = (lowest, highest)
    elif (lowest, highest) != (None, None):
        raise InputError("A scale needs its lowest score, and a highest one above that.")
    return options


def collect_files(paths: Sequence[Path], options: Options, metrics: Path | None = None) -> Evidence:
    """From tables and Mechanical Turk batch files, or from one replication archive."""
    is_archive = any(path.suffix.lower() == ".zip" for path in paths)
    reader = RatingsReader(options.columns, options.scale, verbatim=is_archive)
    table = reader.table
    if is_archive:
        if len(paths) > 1:
            raise InputError("A replication archive is analysed by itself. Unpack other archives.")
        about, settings, measured = read_archive(paths[0], reader)
    else:
        for path in paths:
            with path.open("rb") as file:
                reader.read(Source(file, path.name, options.encoding))
        about, settings, measured = _describe(paths, table), Settings(), {}
    if not table.scores:
        raise InputError(f"{paths[0].name} has a header but no ratings.")
    if metrics:
        measured |= read_metrics_file(metrics, options.encoding)

    def texts(items: list[str]) -> Texts:
        return {item: table.texts[item] for item in items if item in table.texts}

    return _with_options(Evidence(table, about, settings, texts, measured), options)


def read_metrics_file(path: Path, encoding: str = "utf-8") -> Metrics:
    with path.open("rb") as file:
        return read_metrics(Source(file, path.name, encoding))


def title_of(names: Sequence[str]) -> str:
    more = f" and {len(names) - 1} more" if len(names) > 1 else ""
    return re.sub(r"(?<=.)(\.[a-z]\w{0,5}){1,2}$", "", names[0], flags=re.IGNORECASE) + more


def _describe(paths: Sequence[Path], table: RatingTable) -> About:
    """Files and columns are often named after a rater, whose ID no report may hold."""
    raters = [folded(rater) for rater in table.names("rater") if len(rater) >= SHORTEST_ID]
    title = title_of([path.name for path in paths])
    return About(
        study=UNTITLED if any(map(folded(title).__contains__, raters)) else title,
        simulated=SIMULATED in table.codes["status"],
        scales=[Scale(name) for name in table.names("criterion")],
        notes=[_without(raters, note) for note in dict.fromkeys(table.notes)],
    )


def _without(raters: list[str], note: str) -> str:
    for rater in filter(folded(note).__contains__, raters):
        note = re.sub(rf"(?i)(?<![^\W_]){re.escape(rater)}(?![^\W_])", "[rater]", composed(note))
    return note


def _with_options(evidence: Evidence, options: Options) -> Evidence:
    about, before = evidence.about, evidence.settings
    about.study = options.name or about.study
    for scale in about.scales:
        scale.ends = options.scale or scale.ends
    evidence.settings = after = msgspec.structs.replace(
        before,
        seed=before.seed if options.seed is None else options.seed,
        primary_criterion=options.primary_criterion or before.primary_criterion,
        primary_system=options.primary_system or before.primary_system,
        mixed_model=options.mixed_model or before.mixed_model,
        tests=True,
    )
    planned = (before.primary_criterion, before.primary_system)
    if planned != (after.primary_criterion, after.primary_system):
        about.protocol.pop("plan", None)  # it no longer tells what is tested
    if options.exclude:
        evidence.excluded, about.answers, about.answers_wanted = options.exclude, None, None
        about.protocol.pop("exclusions", None)
    return evidence
