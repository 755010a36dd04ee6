"""Alembic's entry point. `hammerrank.store.database.migrate` hands it a connection and holds the locks."""

from alembic import context
from sqlalchemy import Connection

from hammerrank.settings import load_settings
from hammerrank.store.database import Database
from hammerrank.store.tables import metadata


def run(connection: Connection) -> None:
    context.configure(connection=connection, target_metadata=metadata, render_as_batch=True)
    context.run_migrations()


if "connection" in context.config.attributes:
    run(context.config.attributes["connection"])
else:  # `alembic revision --autogenerate`, when the schema changes
    with Database(load_settings().database_url).connect() as connection:
        run(connection)
