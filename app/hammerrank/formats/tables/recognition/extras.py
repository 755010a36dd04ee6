"""Finds the columns that go with any layout: weights, voters and questions."""

from dataclasses import replace

from hammerrank.formats.options import EXTRA_ROLES
from hammerrank.formats.tables.columns import Column
from hammerrank.formats.tables.recognition.proposal import Proposal
from hammerrank.formats.tables.table_reading import Roles, TableReading
from hammerrank.formats.tables.words import COUNT, GROUP_SIZE, QUESTION, VOTER, WEIGHT, WINS, is_weight


def with_extras(proposal: Proposal, stated: Roles) -> Proposal:
    """What the caller states comes before what is found."""
    reading = proposal.reading
    found = _candidates(reading, stated)
    taken = {*reading.roles.values(), *stated.values()}
    if "count" in taken:
        taken.add("weight")
    extras = {columns[0]: role for role, columns in found.items() if columns and role not in taken}
    # Rows that a column tells apart stay apart when it is kept as a tag.
    grouping = {
        c: role for c, role in reading.roles.items() if stated.get(c) == "tag" and role in EXTRA_ROLES
    }
    roles = {c: role for c, role in (reading.roles | extras | stated | grouping).items() if role != "ignored"}
    return replace(proposal, reading=replace(reading, roles=roles))


def _candidates(reading: TableReading, stated: Roles) -> dict[str, list[Column]]:
    """Returns, for each of these roles, the columns without one that could have it."""
    spare = [c for c in reading.header.columns if c not in reading.roles and c not in stated and c.answers]
    unasked = reading.layout.unasked
    return {
        "weight": [c for c in spare if "weight" in unasked and _is_the_weight(c, reading)],
        "voter": [c for c in spare if "voter" in unasked and c.is_named(VOTER)],
        "question": [c for c in spare if c.heading.casefold() in QUESTION],
    }


def _is_the_weight(column: Column, reading: TableReading) -> bool:
    is_worded = is_weight(column.heading)
    if reading.layout.name == "battles":
        is_all_else = len(reading.header.columns) == len(reading.roles) + 1
        is_count = is_all_else and (is_worded or column.is_named(WINS | GROUP_SIZE))
        return (is_count or column.heading.casefold() in ("weight", "count")) and column.is_numeric
    if not is_worded or not column.is_numeric:
        return False
    # With time stamps each row is one person's answers, and this is perhaps their own weight.
    return _averages_one(column) or not any(other.has_stamps for other in reading.header.columns)


def _averages_one(column: Column) -> bool:
    """As survey weights do."""
    numbers = column.numbers
    return bool(
        len(numbers) > 2 and numbers.min() >= 0 and 0.8 <= numbers.mean() <= 1.25 and (numbers % 1).any()
    )


def may_be_weights(column: Column, reading: TableReading) -> bool:
    is_worded = column.says(WEIGHT | COUNT) or "weight" in column.heading.casefold()
    is_wanted = "weight" in reading.layout.unasked and not reading.weight
    is_a_survey = reading.layout.name != "battles" and _averages_one(column)
    return is_wanted and column.is_numeric and (is_worded or is_a_survey)
