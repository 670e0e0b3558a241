from typing import Any

from django.apps import AppConfig


class StudiesConfig(AppConfig):
    name = "metaeval.studies"

    def ready(self) -> None:
        from metaeval.jobs.recurring import tick

        tick.connect(_on_tick)


def _on_tick(**_: Any) -> None:
    from metaeval.studies.schedule import start_due_jobs  # only a worker needs all that it loads

    start_due_jobs()
