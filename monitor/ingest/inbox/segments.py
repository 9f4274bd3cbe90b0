"""The inbox on disk: numbered files of checksummed records, appended to and deleted whole.

Deleting a file drops its raw text at once. A database would write each byte four times: to its
log and its file, and again to wipe both.
"""

import os
import struct
import time
import zlib
from array import array
from collections.abc import Iterator, Sequence
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

from monitor.store.data_folder import sync_folder

_HEADER = struct.Struct("<IIdB")  # length, checksum, unix time, kind


class BodyKind(IntEnum):
    """Stored, so the numbers never change."""

    TRACES_PROTOBUF = 1
    TRACES_JSON = 2
    LOGS_PROTOBUF = 3
    LOGS_JSON = 4
    INTERACTIONS = 5
    OPEN_TRACES = 6


class InboxEntry(NamedTuple):
    kind: BodyKind
    received: float
    body: bytes

    @property
    def size(self) -> int:
        return _HEADER.size + len(self.body)


class Segment:
    def __init__(self, folder: Path, number: int, suffix: str = ".requests") -> None:
        self.number = number
        self.path = folder / f"{number:012}{suffix}"
        self.size = 0
        """Bytes that are safely on disk."""
        self.position = 0
        """Bytes handed to the pipeline."""
        self.id_hashes = array("q")
        """Of the ids in its requests, for the look-up. A segment found at the start has none."""
        self.begun = self.last_read = time.monotonic()

    @classmethod
    def found_in(cls, folder: Path) -> list["Segment"]:
        """In the order to replay them: open traces are older than any request."""
        segments = []
        for suffix in (".open", ".requests"):
            for path in sorted(folder.glob(f"[0-9]*{suffix}")):
                segments.append(cls(folder, int(path.stem), suffix))
                segments[-1].size = path.stat().st_size
        return segments

    def append(self, records: Sequence[InboxEntry]) -> None:
        """Returns once they would survive a power cut. The caller then raises `size`."""
        descriptor = os.open(self.path, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
        with open(descriptor, "ab") as file:
            for kind, received, body in records:
                file.write(_HEADER.pack(len(body), zlib.crc32(body), received, kind))
                file.write(body)
            file.flush()
            os.fsync(descriptor)
        if self.size == 0:
            sync_folder(self.path.parent)

    def read(self, start: int, stop: int) -> Iterator[InboxEntry]:
        """Ends early at a torn record, which a crash left and nobody was told is stored."""
        with self.path.open("rb") as file:
            file.seek(start)
            while file.tell() + _HEADER.size <= stop:
                length, checksum, received, kind = _HEADER.unpack(file.read(_HEADER.size))
                if not kind or file.tell() + length > stop:
                    return
                body = file.read(length)
                if zlib.crc32(body) != checksum:
                    return
                yield InboxEntry(BodyKind(kind), received, body)
