"""Holds the spans and logs of a long trace with each repeated text once, in memory or on disk.

Every model call repeats the prompt of the one before, so a run's spans grow with the square of
its steps. They are cut into pieces at places that depend only on their content, which makes a
repeated message the same pieces in any dialect and encoding.
"""

import hashlib
import os
import re
import struct
import tempfile
import weakref
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path

from msgspec import Struct

from monitor.formats.media import SHORTEST_UNLABELLED, is_binary
from monitor.formats.spans import Origin, Span, read_log, read_span
from monitor.traces.dialects import may_have_dialect

# A message begins with a brace in JSON, and an attribute with a line feed in protobuf.
_PIECE = re.compile(rb".{2048}[^{\n]*|.+", re.DOTALL)
_LARGE_FILE_BYTES = 16_384
_LARGE_FILE = re.compile(rb"(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{%d,}" % _LARGE_FILE_BYTES)
_LOG_MARGIN = 128
"""A log record has its times and ids at its two ends, and its message between them."""
_RANGE = struct.Struct("<II")  # start, length
_LENGTH = struct.Struct("<I")
_LEFT_OUT = 2**32 - 1
"""As a range's start: the middle of a file in base64, which no interaction keeps."""
_INDEX_ENTRY_BYTES = 140

Place = tuple[int, int]


class Pack:
    """An append-only store of pieces. Its file, if it has one, goes when nothing refers to it."""

    def __init__(self, content: bytes = b"") -> None:
        self._buffer = bytearray(content)
        self._on_disk = 0
        self._path: str | None = None
        self._ranges: dict[bytes, bytes] = {}
        """By the digest of a piece."""

    @property
    def size(self) -> int:
        return self._on_disk + len(self._buffer)

    @property
    def memory(self) -> int:
        return len(self._buffer) + _INDEX_ENTRY_BYTES * len(self._ranges)

    def add(self, records: Iterable[bytes], margin: int = 0) -> Place:
        """Store these, and return the place of the list of ranges that gives them back."""
        ranges = []
        for record in records:
            length = _LENGTH.pack(len(record))
            if len(record) <= 3 * margin:
                ranges.append(self._append(length + record))
                continue
            end = len(record) - margin
            ranges.append(self._append(length + record[:margin]))
            ranges += map(self._once, _PIECE.findall(record, margin, end))
            ranges.append(self._append(record[end:]))
        start, size = _RANGE.unpack(self._append(b"".join(ranges)))
        return start, size

    def records(self, place: Place) -> Iterator[bytes]:
        with ExitStack() as stack:
            file = stack.enter_context(open(self._path, "rb", 0)) if self._path else None

            def read(start: int, length: int) -> bytes | bytearray:
                if start == _LEFT_OUT:
                    return b"A" * length
                if file is not None and start < self._on_disk:
                    return os.pread(file.fileno(), length, start)
                return self._buffer[start - self._on_disk : start - self._on_disk + length]

            joined = b"".join([read(*one) for one in _RANGE.iter_unpack(read(*place))])
        at = 0
        while at < len(joined):
            start = at + _LENGTH.size
            at = start + _LENGTH.unpack_from(joined, at)[0]
            yield joined[start:at]

    def content(self) -> bytes:
        on_disk = Path(self._path).read_bytes()[: self._on_disk] if self._path else b""
        return on_disk + self._buffer

    def spill(self, folder: Path | None) -> None:
        """Move what is in memory to a private file. After an OSError, it is still in memory."""
        if not self._buffer:
            return
        if self._path is None:
            descriptor, self._path = tempfile.mkstemp(".spans", dir=folder)
            os.close(descriptor)
            weakref.finalize(self, Path(self._path).unlink, missing_ok=True)
        with open(self._path, "rb+") as file:
            file.seek(self._on_disk)
            file.write(self._buffer)
        self._on_disk, self._buffer = self.size, bytearray()

    def _once(self, piece: bytes) -> bytes:
        digest = hashlib.sha256(piece).digest()[:16]
        if digest not in self._ranges:
            self._ranges[digest] = self._append_without_files(piece)
        return self._ranges[digest]

    def _append_without_files(self, piece: bytes) -> bytes:
        """A file keeps its length, which protobuf needs, and its ends, which say what it is."""
        ranges, at = b"", 0
        for match in _LARGE_FILE.finditer(piece) if len(piece) > _LARGE_FILE_BYTES else ():
            start, end = match.start() + SHORTEST_UNLABELLED, match.end() - SHORTEST_UNLABELLED
            if is_binary(piece[match.start() : start].decode()):
                ranges += self._append(piece[at:start]) + _RANGE.pack(_LEFT_OUT, end - start)
                at = end
        return ranges + self._append(piece[at:])

    def _append(self, data: bytes) -> bytes:
        place = _RANGE.pack(self.size, len(data))
        self._buffer += data
        return place


class Packed(Struct, gc=False, eq=False):
    """A span, or some log records of one span, with what is needed to place it in its trace."""

    pack: Pack
    place: Place
    size: int
    """As it was received."""
    span_id: bytes
    parent: bytes = b""
    start: int = 0
    end: int = 0
    flags: int = 0
    is_server: bool = False
    has_dialect: bool = True

    def records(self) -> Iterator[bytes]:
        return self.pack.records(self.place)


Item = bytes | Packed


def pack_span(pack: Pack, item: bytes, origin: Origin) -> Packed:
    span = read_span(item, origin, 0)
    return Packed(
        pack, pack.add([item]), len(item), span.id, span.parent, span.start, span.end, span.flags,
        span.is_server, may_have_dialect(item, origin.scope),
    )  # fmt: skip


def pack_logs(pack: Pack, items: list[bytes], origin: Origin) -> list[Packed]:
    by_span: dict[bytes, list[bytes]] = {}
    for item in items:
        by_span.setdefault(read_log(item, origin)[0], []).append(item)
    return [
        Packed(pack, pack.add(records, _LOG_MARGIN), sum(map(len, records)), span_id)
        for span_id, records in by_span.items()
    ]


def span_of(item: Item, origin: Origin, arrived: float) -> Span:
    """A span that is not loaded yet."""
    if isinstance(item, bytes):
        return read_span(item, origin, arrived)
    source = {"flags": item.flags, "kind": "SPAN_KIND_SERVER" if item.is_server else 0}
    return Span(item.span_id, item.parent, item.start, item.end, origin, arrived, source)


def has_dialect(item: Item, origin: Origin) -> bool:
    if isinstance(item, Packed):
        return item.has_dialect
    return origin.signal == "logs" or may_have_dialect(item, origin.scope)
