"""`metaeval study ...`. These work in their own process, with no server or worker."""

from metaeval.commands.studies import crowds  # noqa: F401 - it adds its commands to `study`
from metaeval.commands.studies.basics import find_study, study
from metaeval.commands.studies.prolific import prolific

study.add_command(prolific)

__all__ = ["find_study", "study"]
