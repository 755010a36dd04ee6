"""Numbers a file's items, and decides which spellings are the same item."""

from hammerrank.errors import LimitExceeded
from hammerrank.formats.options import ReadOptions
from hammerrank.names import checked_name, clean_name, name_key, plain_forms

NO_ITEM = -1

_MISSING_VALUES = frozenset({"NaN", "nan", "NaT", "<NA>", "#N/A"})
"""As programs write them. `Nan`, `NA`, `None` and `null` are also names."""


def _key(name: str) -> str:
    """pandas writes 7 as 7.0 in a column that has blanks."""
    whole = name.removesuffix(".0")
    return whole if whole.isdecimal() else name_key(name)


class ItemNumbering:
    def __init__(self, options: ReadOptions) -> None:
        self.names: list[str] = []
        self.merged: dict[str, list[str]] = {}
        self.renamed: list[str] = []
        """The names given to declared items that had the very name of an earlier one."""
        self.missing_values: set[str] = set()
        """Those that stood where a name was due."""
        self.exact = options.exact_names
        self._options = options
        self._by_name: dict[str, int] = {}
        self._by_key: dict[str, int] = {}
        self._copies: dict[str, int] = {}

    def require_room(self, count: int) -> None:
        if count > self._options.max_items:
            message = f"The file has more than the limit of {self._options.max_items:,} items."
            raise LimitExceeded("too_many_items", message)

    def declare(self, spelling: str, *, as_stored: bool = False) -> int:
        """Adds an item, kept apart from all others however alike their names are, and returns its id."""
        name = wanted = (checked_name if as_stored else clean_name)(spelling, self._options.max_name_length)
        while name in self._by_name:
            self._copies[wanted] = copy = self._copies.get(wanted, 1) + 1
            name = clean_name(f"{wanted} ({copy})", self._options.max_name_length)
        if name != wanted:
            self.renamed.append(name)
        self.exact |= _key(name) in self._by_key
        return self._add(name)

    def find(self, spelling: str) -> int:
        """Returns the id of the item with this name, which is added if it is new, or `NO_ITEM` for `NaN`."""
        if spelling in self._by_name:
            return self._by_name[spelling]
        name = clean_name(spelling, self._options.max_name_length)
        if self._options.format == "plain":
            name = spelling.strip()
        if name not in self._by_name:
            if name in _MISSING_VALUES and not self.exact:
                self.missing_values.add(name)
                return NO_ITEM
            if self.exact or _key(name) not in self._by_key:
                return self._add(name)
            item = self._by_name[name] = self._by_key[_key(name)]
            other = name
            if self.names[item] == f"{name}.0":
                other, self.names[item] = self.names[item], name
            self.merged.setdefault(self.names[item], []).append(other)
        return self._by_name[name]

    def find_unless_blank(self, spelling: str) -> int:
        return self.find(spelling) if spelling.strip() else NO_ITEM

    def lookalikes(self) -> list[str]:
        """Returns the separate items whose names differ only in spacing, letter forms or a full stop."""
        groups: dict[str, list[str]] = {}
        for name in [] if self.exact else self.names:
            key = "".join(plain_forms(name).casefold().split()).rstrip(".")
            groups.setdefault(key, []).append(name)
        return [name for group in groups.values() if len(group) > 1 for name in group]

    def _add(self, name: str) -> int:
        self.require_room(len(self.names) + 1)
        self._by_name[name] = self._by_key[_key(name)] = len(self.names)
        self.names.append(name)
        return len(self.names) - 1
