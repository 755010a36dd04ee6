"""The keys of a column of ids, such as voters' or prompts', without a Python string for each row."""

from collections.abc import Callable, Sequence

import numpy as np

from hammerrank.engine.arrays import Ints
from hammerrank.engine.fingerprints import letter_keys, voter_keys
from hammerrank.formats.tables.rows import Rows, Spans

_LONGEST_PLAIN_ID = 64
_NOT_PLAIN = -1
_DIGIT, _ODD = 1, 2
_KINDS = np.full(256, _ODD, np.uint8)
_KINDS[ord("!") : ord("~")] = 0
_KINDS[ord("0") : ord("9") + 1] = _DIGIT


def id_keys(rows: Rows, column: int, ids_in: Callable[[list[str]], Sequence[str | None]]) -> Ints:
    """Returns `voter_keys` of the ids that `ids_in` finds in the cells. It must leave a plain id as it is."""
    spans = rows.spans(column)
    keys = np.full(len(rows), _NOT_PLAIN) if spans is None else _keys_of_plain_ids(spans)
    if len(others := np.flatnonzero(keys == _NOT_PLAIN)):
        texts, codes = rows.take(others).cells([column])
        keys[others] = voter_keys(ids_in(texts))[codes]
    return keys


def _keys_of_plain_ids(spans: Spans) -> Ints:
    """A plain id is ASCII with a digit and no space, and does not start as -99 and #DIV/0! do."""
    data, starts, lengths = spans
    width = 8 * max(1, -(-min(int(lengths.max(initial=0)), _LONGEST_PLAIN_ID) // 8))
    padded = np.concatenate([data, np.zeros(width, np.uint8)])
    letters = np.ndarray(len(data) + 1, f"V{width}", padded, strides=(1,))[starts].view(np.uint8)
    is_inside = np.tri(width + 1, width, -1, np.uint8).take(lengths, axis=0, mode="clip").ravel()
    letters *= is_inside
    # Eight letters are tested at a time.
    words = (_KINDS.take(letters) * is_inside).view(np.uint64).reshape(-1, width // 8)
    kinds = np.bitwise_or.reduce(words.T.copy())
    each_byte = np.uint64(0x0101010101010101)
    is_plain = (kinds & each_byte * _DIGIT > 0) & (kinds & each_byte * _ODD == 0) & (lengths <= width)
    is_plain &= ~np.isin(letters[::width], [ord("-"), ord("#")])
    return np.where(is_plain, letter_keys(letters.reshape(-1, width)), _NOT_PLAIN)
