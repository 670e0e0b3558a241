"""Reports of studies."""

from pathlib import Path

import click

from metaeval.commands.files import destination, output_option
from metaeval.commands.studies import find_study, study
from metaeval.errors import InputError


@study.command()
@click.argument("name")
@click.option(
    "--format",
    "format_name",
    type=click.Choice(["text", "json"], case_sensitive=False),
    help="Default: json for a file named *.json, else text.",
)
@output_option
def report(name: str, format_name: str | None, output: Path | None) -> None:
    """Print means, agreement and the test of every pair of systems."""
    found = find_study(name)
    from metaeval.reports.renderings import RENDERINGS
    from metaeval.reports.report import build_report

    built = build_report(found)
    if not built["answers"]:
        raise InputError(f"The study '{name}' has no ratings yet.")
    by_name = "json" if output and output.suffix.lower() == ".json" else "text"
    with destination(output, "utf-8") as file:
        file.write(RENDERINGS[format_name or by_name](built))


COMMANDS: list = []
