"""Parquet files, through pyarrow. Only the columns that are read become text."""

from collections.abc import Collection, Iterator
from functools import cache
from typing import Any, BinaryIO

from hammerrank.errors import InvalidInput, TooLarge
from hammerrank.formats.packed import most_unpacked
from hammerrank.formats.tables.records import cell_at, own_keys
from hammerrank.formats.tables.rows import ListedRows, Rows
from hammerrank.formats.tables.sheets import Sheet, headed_sheet

try:
    import pyarrow as pa
    import pyarrow.compute as pc
    import pyarrow.parquet as pq
except ImportError:
    raise InvalidInput(
        "unknown_layout",
        "The file is Parquet, and reading that needs an extra: pip install 'hammerrank[parquet]'. "
        "Or save it as CSV or JSON Lines.",
    ) from None

_ROWS_PER_BATCH = 4_000
_BYTES_PER_VALUE = 4
"""What a value counts towards the limit on size, since a run of millions can be stored in a few bytes."""
_FAULTS = (pa.ArrowException, OSError, ValueError, OverflowError)


def parquet_sheet(source: BinaryIO, max_bytes: int) -> Sheet:
    limit = most_unpacked(source, max_bytes)
    try:
        metadata = pq.read_metadata(source)
        # As dictionaries, a long text that comes in every row is held once.
        file = pq.ParquetFile(source, metadata=metadata, read_dictionary=_dictionary_columns(metadata))
        paths = {".".join(path): path for field in file.schema_arrow for path in _paths(field)}
        headings = list(paths)
        _require_within(_stated_size(metadata, headings), limit)
    except InvalidInput:
        raise
    except _FAULTS:
        raise _damaged() from None

    def blocks(columns: Collection[int] | None) -> Iterator[Rows]:
        wanted = [name for at, name in enumerate(headings) if columns is None or at in columns]
        first, size = 1, 0
        try:
            for batch in file.iter_batches(_ROWS_PER_BATCH, columns=wanted, use_threads=False):
                table = pa.Table.from_batches([batch])
                while any(map(pa.types.is_struct, table.schema.types)):
                    table = table.flatten()
                arrays = {name: table[name].combine_chunks() for name in wanted}
                size += sum(map(_text_size, arrays.values()))
                _require_within(size, limit)
                yield _as_rows([arrays.get(name) for name in headings], range(first, first + len(batch)))
                first += len(batch)
        except InvalidInput:
            raise
        except (*_FAULTS, KeyError):
            raise _damaged() from None

    return headed_sheet(headings, blocks, own_keys(paths))


def _as_rows(arrays: list[Any], lines: range) -> Rows:
    """A column that is not read has None for its array."""

    @cache
    def rows() -> list[list[str]]:
        try:
            cells = [[""] * len(lines) if array is None else _texts(array) for array in arrays]
        except _FAULTS:
            raise _damaged() from None
        return list(map(list, zip(*cells, strict=True)))

    return ListedRows.on_demand(lines, len(arrays), lambda position: rows()[position])


def _damaged() -> InvalidInput:
    return InvalidInput("invalid_file", "The file cannot be read as Parquet. Save it again, or as CSV.")


def _require_within(size: int, limit: int) -> None:
    if size > limit:
        message = f"The file unpacks to more than {limit:,} bytes, the limit for its size. Save it as CSV."
        raise TooLarge("file_too_large", message)


def _chunks(metadata: Any) -> Iterator[Any]:
    for group in map(metadata.row_group, range(metadata.num_row_groups)):
        yield from map(group.column, range(group.num_columns))


def _dictionary_columns(metadata: Any) -> list[str]:
    return list({chunk.path_in_schema for chunk in _chunks(metadata) if chunk.has_dictionary_page})


def _stated_size(metadata: Any, headings: list[str]) -> int:
    read, size = set(headings), 0
    for chunk in _chunks(metadata):
        steps = chunk.path_in_schema.split(".")
        if any(".".join(steps[:depth]) in read for depth in range(1, len(steps) + 1)):
            size += chunk.total_uncompressed_size + _BYTES_PER_VALUE * chunk.num_values
    return size


def _is_list(kind: Any) -> bool:
    return isinstance(kind, pa.ListType | pa.LargeListType | pa.FixedSizeListType)


def _paths(field: Any) -> Iterator[tuple[str, ...]]:
    """Yields the keys that lead to each part. Lists of records, as conversations are, have none."""
    kind = field.type
    if pa.types.is_struct(kind):
        for part in kind:
            yield from ((field.name, *path) for path in _paths(part))
        return
    while _is_list(kind):
        kind = kind.value_type
    if not pa.types.is_nested(kind):
        yield (field.name,)


def _text_size(array: Any) -> int:
    """Returns the bytes that the values take once each is written out."""
    while _is_list(array.type):
        array = array.flatten()
    if pa.types.is_dictionary(array.type) and not pa.types.is_primitive(array.type.value_type):
        return int(pc.sum(pc.binary_length(array.dictionary).take(array.indices)).as_py() or 0)
    return int(array.nbytes)


def _texts(array: Any) -> list[str]:
    if pa.types.is_floating(array.type):  # pandas makes floats of whole numbers wherever a column has a gap
        array = pc.if_else(pc.is_nan(array), None, array)
    if _is_list(array.type):
        return [cell_at(value, ()) for value in array.to_pylist()]
    try:
        texts: list[str] = array.cast(pa.string()).fill_null("").to_pylist()
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):  # bytes, as of a picture
        return [""] * len(array)
    return texts
