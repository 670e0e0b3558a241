"""Django and an up-to-date database, for any command."""

import os

import click


def start_django(*, migrate: bool = True) -> None:
    import django

    os.environ["DJANGO_SETTINGS_MODULE"] = "metaeval.settings"
    try:
        django.setup()
    except OSError as error:
        raise click.ClickException(
            f"The data folder (METAEVAL_HOME) is unusable: {error}"
        ) from error
    except ValueError as error:
        raise click.ClickException(f"A setting in the environment is not valid: {error}") from error
    if migrate:
        _migrate()


def _migrate() -> None:
    from django.conf import settings
    from django.core.management import call_command
    from django.db import OperationalError, connection
    from django.db.migrations.executor import MigrationExecutor
    from filelock import FileLock

    with FileLock(settings.HOME / "migrate.lock"):
        try:
            executor = MigrationExecutor(connection)
        except OperationalError as error:
            raise click.ClickException(f"The database cannot be opened: {error}") from error
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0)
