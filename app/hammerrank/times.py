"""Times are held as milliseconds since 1970, in UTC."""

from datetime import UTC, datetime, timedelta

NO_TIME = -(2**63)
"""In an array, the time of a vote that has none. NumPy reads it as NaT."""
IMPORT_SOURCES = ("import", "shares")
"""A vote from one of these has no time unless it has `own_time`: its `cast_at` is when it was imported."""

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MILLISECOND = timedelta(milliseconds=1)


def as_time(milliseconds: int) -> datetime:
    return _EPOCH + milliseconds * _MILLISECOND


def as_milliseconds(time: datetime) -> int:
    """A time with no zone is taken as UTC."""
    return ((time if time.tzinfo else time.replace(tzinfo=UTC)) - _EPOCH) // _MILLISECOND
