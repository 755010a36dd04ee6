"""Brings a database to this release's schema, once, however many servers start together."""

import logging
from contextlib import suppress
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, exc

from hammerrank.errors import Conflict, NotFound, Unavailable
from hammerrank.store.database import OWNER_ONLY, Database, failures, lock_catalogue

log = logging.getLogger("hammerrank")

LOCK_SECONDS = 600  # another server may be in the middle of a long migration

_PACKAGE = Path(__file__).parents[2]
# A wheel carries the migrations inside the package; a checkout has them at its top.
SCRIPTS = (
    _PACKAGE / "migrations" if (_PACKAGE / "migrations").is_dir() else _PACKAGE.parents[1] / "migrations"
)


def require_existing(database: Database) -> None:
    """Checking or backing up a database made on the spot, in the wrong folder, would look like success."""
    if database.file and not database.file.exists():
        raise NotFound(
            "no_database", f"There is no database at {database.file}. Set HAMMERRANK_DATABASE_URL."
        )


def migrate(database: Database, *, may_create: bool = True) -> None:
    if not may_create:
        require_existing(database)
    if database.file:
        with suppress(OSError):  # it exists, or opening it will say what is wrong
            database.file.touch(OWNER_ONLY, exist_ok=False)  # SQLite gives its -wal and -shm the same mode
    config = Config()
    config.set_main_option("script_location", str(SCRIPTS).replace("%", "%%"))
    _require_usable(database)
    with database.connect() as connection:
        if _is_current(connection, config) and not _needs_wal(connection):
            return
    try:
        with database.write_lock(LOCK_SECONDS), database.connect() as connection:
            if database.is_sqlite:
                connection.exec_driver_sql("PRAGMA journal_mode=WAL")
                # Altering a table means copying it; with foreign keys on, that deletes its child rows.
                connection.exec_driver_sql("PRAGMA foreign_keys=OFF")
            database.begin_write(connection, LOCK_SECONDS)
            lock_catalogue(connection)
            if _is_current(connection, config):  # another server was first
                return
            _prepare(connection, config)
            _upgrade(connection, config)
            if database.is_sqlite and connection.exec_driver_sql("PRAGMA foreign_key_check").first():
                raise Conflict("migration_failed", "Migrating would orphan rows, so nothing was changed.")
        log.info(
            "Migrated the database to schema %s.", ScriptDirectory.from_config(config).get_current_head()
        )
    finally:
        database.close()  # no pooled connection may keep its foreign keys off


def _prepare(connection: Connection, config: Config) -> None:
    stored = MigrationContext.configure(connection).get_current_revision()
    if stored is None:
        return
    newest = ScriptDirectory.from_config(config).get_current_head()
    log.warning("Migrating the database from schema %s to %s. A million votes take seconds.", stored, newest)
    if connection.dialect.name == "postgresql":
        # With old statistics, as after an import or a restore, each batch of changes would scan all votes.
        connection.exec_driver_sql("ANALYZE votes")


def _upgrade(connection: Connection, config: Config) -> None:
    config.attributes["connection"] = connection
    try:
        command.upgrade(config, "head")
    except exc.DBAPIError as error:
        message = f"The tables could not be created or changed: {failures.first_line(error.orig)}."
        if failures.error_code(error.orig) == failures.NO_PRIVILEGE:
            message += " Connect as their owner, with a role that has CREATE on the schema."
        raise Conflict("migration_failed", message) from error


def _require_usable(database: Database) -> None:
    try:
        with database.engine.connect() as connection:
            if database.is_sqlite:
                return
            encoding = connection.exec_driver_sql("SHOW server_encoding").scalar()
    except exc.DBAPIError as error:
        if database.file and not failures.may_write(database.file):
            raise failures.ReadOnly from error
        cause = f"{database.file or 'The database'} could not be opened: {failures.first_line(error.orig)}."
        raise Unavailable("database_unavailable", f"{cause} Check HAMMERRANK_DATABASE_URL.") from error
    if encoding != "UTF8":  # some names could not be stored
        message = (
            f"The database's encoding is {encoding}, and Hammerrank needs UTF8. Make one with: "
            "createdb --encoding=UTF8 --locale=C --template=template0 NAME"
        )
        raise Conflict("database_encoding", message)


def _needs_wal(connection: Connection) -> bool:
    """Whether SQLite lacks WAL mode, as after a dump. Without it, readers and the writer block each other."""
    return (
        connection.dialect.name == "sqlite"
        and connection.exec_driver_sql("PRAGMA journal_mode").scalar() != "wal"
    )


def _is_current(connection: Connection, config: Config) -> bool:
    scripts = ScriptDirectory.from_config(config)
    stored = MigrationContext.configure(connection).get_current_revision()
    if stored and stored not in {script.revision for script in scripts.walk_revisions()}:
        message = f"The database has schema {stored}, from a newer release. Upgrade Hammerrank to open it."
        raise Conflict("database_too_new", message)
    return stored == scripts.get_current_head()
