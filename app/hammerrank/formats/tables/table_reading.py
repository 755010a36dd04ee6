"""How a table is read, as a value: recognition proposes one, a caller can state one, and readers apply it."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, groupby
from typing import TYPE_CHECKING, Self

from hammerrank.errors import InvalidInput
from hammerrank.formats.option_values import Pairs, spelled
from hammerrank.formats.options import EXTRA_ROLES, ReadOptions
from hammerrank.formats.phrases import joined, quoted, some_of
from hammerrank.formats.tables.both_sides import halves
from hammerrank.formats.tables.columns import Column
from hammerrank.formats.tables.header import Header
from hammerrank.formats.tables.layout import OPTIONAL, Layout, Shape, all_layouts
from hammerrank.formats.tables.words import COUNT, GROUP_SIZE, WEIGHT, WINS, folded
from hammerrank.names import nearest_name
from hammerrank.option_names import option
from hammerrank.tags import PROMPT

if TYPE_CHECKING:
    from hammerrank.formats.extras.time_reader import TimeReader

Roles = dict[Column, str]
"""In the order that matters: places from the best, and each side's score in the order of the sides."""


@dataclass(frozen=True, eq=False)
class TableReading:
    header: Header
    roles: Roles
    """A column that is left out is not read."""
    title: str = ""
    cells: str | None = None
    """One of `CELLS`, in a layout whose cells are numbers."""
    separator: str | None = None
    """What stands between the names in a cell that holds a ranking."""
    options: ReadOptions = field(default_factory=ReadOptions)
    tags: Mapping[str, Column] = field(default_factory=dict)
    """By the tag's name."""
    time: "tuple[Column, TimeReader] | None" = None
    prompt: Column | None = None
    """If the prompts are read, but not as a tag."""
    controls: Sequence[tuple[Column, ...]] = ()
    """The two columns of each control, or none for the side."""

    @property
    def columns_read(self) -> list[Column]:
        time = self.time[0] if self.time else None
        read = [*self.roles, *self.tags.values(), time, self.prompt, *chain(*self.controls)]
        return [column for column in dict.fromkeys(read) if column]

    def for_one_question(self, title: str) -> Self:
        """The reading of the rows of one question. The column that names it is then no prompt."""
        naming = self.having("question")
        tags = {name: c for name, c in self.tags.items() if name != PROMPT or c not in naming}
        return replace(self, title=title, tags=tags, prompt=None if self.prompt in naming else self.prompt)

    def having(self, *roles: str) -> list[Column]:
        return [column for role in roles for column, its_role in self.roles.items() if its_role == role]

    def one(self, role: str) -> Column | None:
        return next(iter(self.having(role)), None)

    @property
    def weight(self) -> Column | None:
        """The column that says how much each row counts, in either way."""
        return self.one("weight") or self.one("count")

    @property
    def has_sampling_weights(self) -> bool:
        """Whether a weight is one person's. `count` and `votes` mean people, and an export marks each row."""
        column = self.one("weight")
        if column is None or self.header.exported_weights:
            return False
        return column.says(WEIGHT) or not column.says(COUNT | GROUP_SIZE | WINS)

    @cached_property
    def sides(self) -> Sequence[Column]:
        both = self.one("sides")
        return halves(both, self.separator) if both else self.having("side")

    @cached_property
    def layout(self) -> Layout:
        return layout_of(self.roles)[0]

    @property
    def assumption(self) -> str:
        """What must be true of the table, in words that can follow "If"."""
        names = {role: joined([c.name for c in self.having(role)]) for role in self.roles.values()}
        sentence = layout_of(self.roles)[1].assumption.format_map({"side": names.get("sides")} | names)
        groups_rows = "round" in self.layout.extras and self.layout.name != "battles"
        if groups_rows and (grouping := self.having("voter", "round")):
            sentence += f", and the rows with the same {joined([c.name for c in grouping])} are one vote"
        return f"{sentence}, and {quoted(self.weight.name)} is the weight" if self.weight else sentence

    def as_options(self) -> dict[str, str | int]:
        """The options that state this reading."""
        options: dict[str, str | int | None] = {
            "sheet": self.header.sheet.name or None,
            "header": None if self.header.sheet.starts_with_header else self.header.line,
            "columns": spell_roles(self.roles),
            "cells": self.cells,
            "separator": self.separator,
            "no_answer": spelled(self.options.no_answer) or None,
            "scale": spelled(self.options.scale) or None,
        }
        return {name: value for name, value in options.items() if value is not None}


def layout_of(roles: Roles) -> tuple[Layout, Shape]:
    counts = Counter(roles.values())
    counts += Counter(side=2 * counts.pop("sides", 0))
    main = counts.keys() - EXTRA_ROLES
    shapes = [(layout, shape) for layout in all_layouts().values() for shape in layout.shapes]
    for layout, shape in shapes:
        if main <= shape.roles.keys() and all(counts[role] in shape.roles[role] for role in shape.roles):
            _require_usable_extras(layout, counts)
            return layout, shape
    near = [shape.roles for _, shape in shapes if main & shape.roles.keys()]
    wanted = "; or ".join(
        ", ".join(f"{_how_many(allowed)} {role}" for role, allowed in shape.items() if allowed != OPTIONAL)
        for shape in near
    )
    raise InvalidInput("invalid_setting", f"These roles make no layout. Give {option('columns')} {wanted}.")


def _how_many(allowed: range) -> str:
    fewest = max(allowed.start, 1)
    if len(allowed) == 1:
        return str(fewest)
    return f"{fewest} or 2" if len(allowed) == 2 else f"{fewest} or more"


def _require_usable_extras(layout: Layout, counts: Counter[str]) -> None:
    if counts["weight"] and counts["count"]:
        raise InvalidInput("invalid_setting", "A table can have a weight or a count, but not both.")
    for role in ("voter", "weight", "count", "time", "question", "valid", "round", "tag"):
        if counts[role] > 1 and role not in ("round", "tag"):
            raise InvalidInput("invalid_setting", f"Only one column can have the role {role}.")
        if counts[role] and role not in layout.extras:
            raise InvalidInput("invalid_setting", f"The layout {layout.name} has no use for the role {role}.")


def parse_roles(stated: Pairs, header: Header) -> Roles:
    """Finds the columns that the option `columns` names. A later entry overrides an earlier one."""
    roles: Roles = {}
    for wanted, role in stated:
        if not (columns := columns_called(wanted, header.columns)):
            raise no_such_column(wanted, header)
        roles |= dict.fromkeys(columns, role)
    return roles


def columns_called(wanted: str, columns: Sequence[Column]) -> Sequence[Column]:
    if span := re.fullmatch(r"([0-9]{1,6})(?:-([0-9]{1,6}))?", wanted.strip()):
        first, last = int(span[1]), int(span[2] or span[1])
        if 1 <= first <= last <= len(columns):
            return columns[first - 1 : last]
    key = folded(wanted)
    return [c for c in columns if key and key in (folded(c.heading), folded(c.code), folded(c.title))]


def no_such_column(wanted: str, header: Header) -> InvalidInput:
    columns = header.columns
    by_key = {folded(name): c for c in reversed(columns) for name in (c.code, c.heading) if name}
    holding = [key for key in by_key if folded(wanted) in key]
    nearest = nearest_name(wanted, by_key) or (holding[0] if len(holding) == 1 else None)
    advice = f"The headings are {some_of([column.name for column in columns], 20)}."
    if nearest:
        column = by_key[nearest]
        advice = f"The nearest is {quoted(column.heading or column.name)}, column {column.index + 1}."
    message = f"{quoted(wanted.strip())} is no heading, and no number from 1 to {len(columns)}. {advice}"
    return InvalidInput("unknown_column", message)


def spell_roles(roles: Roles) -> str:
    """Writes roles as the option `columns` takes them, by number, which is short and needs no quotes."""
    entries = []
    for (role, _), run in groupby(enumerate(roles), lambda at: (roles[at[1]], at[1].index - at[0])):
        numbers = [column.index + 1 for _, column in run]
        entries.append(f"{numbers[0]}{f'-{numbers[-1]}' if len(numbers) > 1 else ''}={role}")
    return ",".join(entries)


def with_role(options: ReadOptions, column: Column, role: str) -> dict[str, str]:
    """Returns the option that adds this role to those that were stated."""
    return {"columns": spelled([*options.columns, (str(column.index + 1), role)])}


def relabelling(options: ReadOptions) -> dict[str, str]:
    """Maps a folded label to what it is read as: blank for no answer, and a rank for a scale's label."""
    ranks = {folded(label): str(rank) for rank, label in enumerate(options.scale, 1)}
    labels = ranks | {folded(label): "" for label in options.no_answer}
    return {label: text for label, text in labels.items() if label}
