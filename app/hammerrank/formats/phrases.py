"""Pieces of messages. Text from a file is always quoted, so it cannot steer a terminal."""

from collections.abc import Sequence


def quoted(value: object, length: int = 60) -> str:
    text = str(value)
    return repr(text if len(text) <= length else f"{text[:length]}…")


def some_of(values: Sequence[str], most: int = 5) -> str:
    more = f" and {len(values) - most:,} more" if len(values) > most else ""
    return ", ".join(map(quoted, values[:most])) + more


def count_of(number: float, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
