"""Keeps text from being run as a formula when a spreadsheet opens the file."""

import re

FORMULA_SIGNS = "=+-@＝＋－＠"
BYTE_ORDER_MARK = "\ufeff"  # without it, Excel takes UTF-8 for the system's code page

# A spreadsheet may split at another separator than ours, and then our quotes protect nothing.
_CELL_START = "((?:^|[,;\t\r\n]) *+)"
# A quote can open a quoted formula. An apostrophe is here so that the mark can always be taken off again.
_UNSAFE = f"(?=[{re.escape(FORMULA_SIGNS)}\t\r\n\ufeff\"'])"

_UNMARKED = re.compile(_CELL_START + _UNSAFE)
_MARKED = re.compile(f"{_CELL_START}'{_UNSAFE}")


def as_spreadsheet_text(text: str) -> str:
    return _UNMARKED.sub(r"\1'", text)


def from_spreadsheet_text(cell: str) -> str:
    return _MARKED.sub(r"\1", cell)
