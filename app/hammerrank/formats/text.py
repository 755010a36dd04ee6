"""A file's bytes as lines of text, a block at a time."""

import codecs
import io
import re
from collections.abc import Iterator
from functools import cached_property
from itertools import chain, filterfalse
from typing import BinaryIO

from hammerrank.errors import InvalidInput
from hammerrank.formats.phrases import quoted
from hammerrank.formats.ways import Unclear, Way
from hammerrank.option_names import option

BLOCK_BYTES = 1 << 19

# What Windows saves text as. Each further candidate would make the choice for a short file less sure.
_ENCODINGS = (
    *("utf-8", "utf-16", "utf-32"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257"),
    *("cp874", "cp932", "cp949", "gb18030", "big5"),
)
_WESTERN = "windows-1252"
_CLEAR_LEAD = 2.8
"""On a few French names, another encoding can score nearly so many times what Windows-1252 does."""
_WORD = re.compile(rb"[A-Za-z\x80-\xff]+")


class TextFile:
    """A file's decoded text, which can be read again from the start if its source is seekable."""

    def __init__(self, source: BinaryIO, encoding: str | None) -> None:
        self._source = source
        self._start = source.tell() if source.seekable() else None
        self.encoding = encoding or _encoding_of(source)

    @cached_property
    def head(self) -> str:
        """The first block, from which the layout is recognised."""
        return next(self.blocks(), "")

    def blocks(self, growth: int = 1) -> Iterator[str]:
        """Yields runs of whole lines, each ended by a line feed whatever the file uses.

        Those after the first are `growth` times as long.
        """
        if self._start is not None:
            self._source.seek(self._start)
        decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(self.encoding)(), translate=True)
        unfinished: list[str] = []
        line, size = 1, BLOCK_BYTES
        while len(data := self._source.read(size)) == size:
            whole, end, rest = self._decode(decoder, data, line, final=False).rpartition("\n")
            if end:
                yield _unmarked("".join([*unfinished, whole, end]))
                unfinished, line = [], line + whole.count("\n") + 1
            unfinished.append(rest)
            size = growth * BLOCK_BYTES
        unfinished.append(self._decode(decoder, data, line, final=True))
        if last := "".join(unfinished).rstrip("\x1a"):  # DOS ended files with Ctrl-Z
            yield _unmarked(last.removesuffix("\n") + "\n")

    def lines(self) -> Iterator[str]:
        return chain.from_iterable(map(lines_of, self.blocks()))

    def _decode(self, decoder: io.IncrementalNewlineDecoder, data: bytes, line: int, final: bool) -> str:
        try:
            text = decoder.decode(data, final)
        except ValueError as error:
            raise self._undecodable(line + data.count(b"\n", 0, getattr(error, "start", 0))) from None
        if "\0" in text:
            raise self._undecodable(line + text.count("\n", 0, text.index("\0")))
        return text

    def _undecodable(self, line: int) -> InvalidInput:
        message = f"Line {line} is not {self.encoding} text. If it is text, give its {option('encoding')}."
        return InvalidInput("invalid_encoding", message)


def lines_of(block: str) -> list[str]:
    return block.split("\n")[:-1]


def _unmarked(block: str) -> str:
    """Removes the byte-order marks that files which were joined have at each seam."""
    return block.removeprefix("\ufeff").replace("\n\ufeff", "\n")


def _encoding_of(source: BinaryIO) -> str:
    """Finds the encoding from the first block that is not ASCII, which is the same in all of them."""
    blocks = iter(lambda: source.read(BLOCK_BYTES) + source.readline(BLOCK_BYTES), b"")
    sample = next(filterfalse(bytes.isascii, blocks), None)
    if sample is None:
        return "utf-8"
    if b"\0" not in sample:  # UTF-16 and UTF-32 cannot be cut at a byte
        # Many lines of ASCII would outweigh those that tell encodings apart.
        sample = b"".join(dict.fromkeys(line + b"\n" for line in sample.split(b"\n") if not line.isascii()))
    scores = _scores(sample)
    best = next(iter(scores))
    if best == _WESTERN or not scores.get(_WESTERN):
        return best
    # Spanish as a whole scores better as Slovak, so only the words that would differ can decide.
    words = dict.fromkeys(_WORD.findall(sample))
    disputed = [word for word in words if word.decode(best, "replace") != word.decode(_WESTERN, "replace")]
    on_disputed = _scores(b",".join(disputed) + b"\n")
    if not disputed or on_disputed.get(_WESTERN, 0) >= on_disputed.get(best, 0):
        return _WESTERN
    if scores[best] >= _CLEAR_LEAD * scores[_WESTERN]:
        return best
    ways = [
        Way(f"it has the word {quoted(disputed[0].decode(encoding, 'replace'))}", {"encoding": encoding})
        for encoding in (_WESTERN, best)
    ]
    message = f"The text is not UTF-8, and its letters fit both {_WESTERN} and {best}."
    raise Unclear("ambiguous_encoding", message, ways)


def _scores(sample: bytes) -> dict[str, float]:
    """Returns how well each encoding fits, the best first."""
    import chardet

    found = chardet.detect_all(
        sample, ignore_threshold=True, max_bytes=len(sample) + 1, include_encodings=_ENCODINGS
    )
    return {str(one["encoding"] or "utf-8").lower(): one["confidence"] for one in found}
