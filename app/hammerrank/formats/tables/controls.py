"""Finds and reads what a ranking of battles allows for: the side, or two columns of numbers."""

import math
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from hammerrank.engine.arrays import Bools, Floats
from hammerrank.engine.methods.controlled import SIDE
from hammerrank.errors import InvalidInput
from hammerrank.formats.phrases import quoted
from hammerrank.formats.tables.cells import value_of
from hammerrank.formats.tables.columns import Column
from hammerrank.formats.tables.header import Header
from hammerrank.formats.tables.table_reading import TableReading, columns_called
from hammerrank.formats.tables.tags_and_times import column_called
from hammerrank.option_names import option

if TYPE_CHECKING:
    from hammerrank.formats.tables.body import Chunk


def with_controls(reading: TableReading) -> TableReading:
    options = reading.options
    if SIDE in options.control and reading.layout.name == "battles" and not reading.sides:
        message = f"{option('control', SIDE)} needs two sides, and this table has only winners and losers."
        raise InvalidInput("invalid_setting", message)
    return replace(reading, controls=[_columns_of(control, reading.header) for control in options.control])


def _columns_of(control: str, header: Header) -> tuple[Column, ...]:
    """Returns none for the side. A heading may have a colon of its own, so each colon is tried."""
    if control == SIDE:
        return ()
    splits = [(control[:at], control[at + 1 :]) for at, mark in enumerate(control) if mark == ":"]
    if not splits:
        message = f"{option('control')} takes {SIDE}, or two columns as A:B, not {quoted(control)}."
        raise InvalidInput("invalid_setting", message)
    fitting = (pair for pair in splits if all(columns_called(name, header.columns) for name in pair))
    return tuple(column_called(name, header) for name in next(fitting, splits[0]))


def controls_in(chunk: "Chunk", reading: TableReading, is_played: Bools) -> Floats:
    """Returns a row for each row: 1 for the side, and (a - b) / (a + b) for two columns, or 0 if both are."""
    controls = np.ones((len(is_played), len(reading.controls)))
    for number, columns in enumerate(reading.controls):
        if columns:
            a, b = (_amounts_in(chunk, column, is_played) for column in columns)
            controls[:, number] = (a - b) / np.where(a + b > 0, a + b, 1)
    return controls


def _amounts_in(chunk: "Chunk", column: Column, is_played: Bools) -> Floats:
    texts, codes = replace(chunk, labels={}).coded(column)
    try:
        values = np.array(texts, np.float64)
    except ValueError:  # a decimal comma, or a blank in a row with no result
        values = np.array(list(map(value_of, texts)), np.float64)
    amounts = np.where(is_played, values[codes], 0)
    if len(bad := np.flatnonzero(~((amounts >= 0) & (amounts < math.inf)))):
        cell = texts[codes[bad[0]]].strip()
        message = (
            f"{option('control')} needs a number from 0 up under {quoted(column.name)}, "
            f"not {quoted(cell) if cell else 'a blank'}."
        )
        raise chunk.refusal(bad[0], "invalid_cell", message)
    return amounts
