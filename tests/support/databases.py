"""A test that takes a database runs on both kinds, unless it is marked `on_sqlite`."""

import pytest

on_sqlite = pytest.mark.on_sqlite
"""For what does not depend on the database, or whose SQL other tests run on PostgreSQL."""


def is_repetition(item):
    is_marked = item.get_closest_marker("on_sqlite") and hasattr(item, "callspec")
    return is_marked and item.callspec.params.get("new_database") == "postgresql"
