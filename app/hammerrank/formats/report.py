"""What an import says it read."""

from typing_extensions import TypedDict


class ImportReport(TypedDict):
    layout: str
    encoding: str | None
    """None for a workbook."""
    items: int
    votes: int | float
    """The total weight of the votes that count."""
    rows: int
    """The number of votes handed over, whatever their weight or status."""
    blank_rows: int
    merged: dict[str, list[str]]
    """For an item's name, the other spellings that were taken for it."""
    notes: list[str]
