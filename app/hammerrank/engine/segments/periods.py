"""Calendar periods in UTC, numbered in order. Weeks begin on Monday."""

from typing import Literal, get_args

import numpy as np

from hammerrank.engine.arrays import Ints

Period = Literal["hour", "day", "week", "month", "quarter", "year"]

USUAL_PERIODS = 24

# NumPy's unit, how many of it make a period, and how many of the first period lie before 1970.
_STEPS: dict[Period, tuple[str, int, int]] = {
    "hour": ("h", 1, 0),
    "day": ("D", 1, 0),
    "week": ("D", 7, 3),
    "month": ("M", 1, 0),
    "quarter": ("M", 3, 0),
    "year": ("Y", 1, 0),
}


def period_numbers(times: Ints, period: Period) -> Ints:
    unit, length, before = _STEPS[period]
    numbers: Ints = (
        times.view("datetime64[ms]").astype(f"datetime64[{unit}]").view(np.int64) + before
    ) // length
    return numbers


def period_start(number: int, period: Period) -> int:
    unit, length, before = _STEPS[period]
    return int(
        np.array(number * length - before, f"datetime64[{unit}]").astype("datetime64[ms]").view(np.int64)
    )


def period_range(first: int, last: int, period: Period) -> range:
    start, end = period_numbers(np.array([first, last]), period).tolist()
    return range(start, end + 1)


def fitting_period(first: int, last: int) -> Period:
    """The shortest of which few cover these times."""
    periods: tuple[Period, ...] = get_args(Period)
    return next((one for one in periods if len(period_range(first, last, one)) <= USUAL_PERIODS), "year")
