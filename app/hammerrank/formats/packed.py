"""A file inside gzip, or the only one in a zip."""

from typing import BinaryIO, cast

from hammerrank.errors import InvalidInput, TooLarge
from hammerrank.formats.phrases import count_of, some_of

GZIP, ZIP, PARQUET = b"\x1f\x8b", b"PK\x03\x04", b"PAR1\x15"
"""How each starts. Parquet's has the first byte of a page, since a name may start with PAR1."""

# A small upload must not cost what a large one does. Votes shrink to about a tenth.
_GROWTH, _FREE_BYTES = 150, 4_000_000
_CHUNK_BYTES = 1 << 20


def start_of(source: BinaryIO) -> bytes:
    """Returns the first bytes, which tell the kinds of binary file apart."""
    source.seek(0)
    start = source.read(8)
    source.seek(0)
    return start


def most_unpacked(source: BinaryIO, max_bytes: int) -> int:
    """Returns how many bytes a compressed file may stand for."""
    return min(max_bytes, _FREE_BYTES + _GROWTH * source.seek(0, 2))


def unpacked(source: BinaryIO, max_bytes: int) -> BinaryIO:
    """Returns a stream of the file within, or else the source itself, as for a workbook."""
    if not start_of(source).startswith((GZIP, ZIP)):
        return source
    import gzip  # a plain `rank` should not wait for these
    import zipfile
    import zlib

    limit = most_unpacked(source, max_bytes)
    try:
        if start_of(source).startswith(ZIP):
            inner = _only_member(source)
        else:
            inner = cast(BinaryIO, gzip.GzipFile(fileobj=source, mode="rb"))
        if inner is not source:
            _require_within(inner, limit)
    except InvalidInput:
        raise
    except (OSError, EOFError, ValueError, RuntimeError, zipfile.BadZipFile, zlib.error):
        message = (
            "The file is compressed, but damaged, cut short or locked with a password. "
            "Unpack it yourself, or save it again as xlsx or CSV."
        )
        raise InvalidInput("invalid_file", message) from None
    return inner


def _only_member(source: BinaryIO) -> BinaryIO:
    import zipfile

    archive = zipfile.ZipFile(source)
    if any(name.lower().lstrip("/") == "_rels/.rels" for name in archive.namelist()):
        return source  # a workbook
    # macOS adds hidden files, whose names start with a dot.
    names = [name for name in archive.namelist() if name.rpartition("/")[2][:1] not in ("", ".")]
    if len(names) != 1:
        listed = f": {some_of(names)}" if names else ""
        message = (
            f"The file is no xlsx workbook, but a zip of {count_of(len(names), 'file')}{listed}. "
            "Give only the one with the votes, as xlsx or text."
        )
        raise InvalidInput("invalid_file", message)
    if archive.getinfo(names[0]).compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        # zipfile unpacks the other kinds with no bound on memory.
        raise InvalidInput("invalid_file", "The zip has an unusual kind of compression. Unpack it first.")
    return cast(BinaryIO, archive.open(names[0]))


def _require_within(stream: BinaryIO, limit: int) -> None:
    """Reads to the end, since a stated size may be false. Any damage shows before a vote is read."""
    while stream.read(_CHUNK_BYTES):
        if stream.tell() > limit:
            message = (
                f"The file unpacks to more than {limit:,} bytes, the limit for its size. Unpack it first."
            )
            raise TooLarge("file_too_large", message)
