"""A consistent copy of a live SQLite database."""

import os
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from hammerrank.errors import Conflict, InvalidInput, Unavailable
from hammerrank.store.database import Database
from hammerrank.store.database.migrate import require_existing


def back_up(database: Database, target: Path) -> None:
    """The target appears whole or not at all, readable by its owner alone."""
    if not database.is_sqlite:
        raise InvalidInput("not_sqlite", "Back up PostgreSQL with pg_dump; see docs/deploying.md.")
    require_existing(database)
    if target.exists():
        raise Conflict("backup_exists", f"{target} exists already. Choose another name, or remove it first.")
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".backup-") as folder:
        partial = Path(folder, target.name)
        partial.touch(0o600)
        try:
            with database.connect() as connection, closing(sqlite3.connect(partial)) as copy:
                source = connection.connection.driver_connection
                assert source is not None
                source.backup(copy)  # in one step, so from one snapshot, while writers carry on
        except sqlite3.Error as error:
            raise Unavailable("backup_failed", f"The backup could not be written: {error}.") from error
        partial.replace(target)
    if hasattr(os, "O_DIRECTORY"):  # SQLite has synced the bytes, but not their new name
        folder_handle = os.open(target.parent, os.O_DIRECTORY)
        try:
            os.fsync(folder_handle)
        finally:
            os.close(folder_handle)
