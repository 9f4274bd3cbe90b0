"""Finds the files that were named, and opens each through its compression."""

import gzip
import io
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from monitor.errors import InputError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

STANDARD_INPUT = Path("-")
SUFFIXES = (".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".pb", ".binpb", ".otlp")
GZIP_MAGIC, ZSTD_MAGIC = b"\x1f\x8b", b"\x28\xb5\x2f\xfd"
BUFFER_BYTES = 2**18

_COMPRESSED = (".gz", ".zst", ".zstd")


def kind_of(path: Path) -> str:
    """Its suffix, in small letters, under that of its compression."""
    path = Path(path.name.lower())
    return (path.with_suffix("") if path.suffix in _COMPRESSED else path).suffix


def files_in(path: Path) -> list[Path]:
    """The file itself, or a folder's files of known kinds, at any depth and in order of name."""
    if path == STANDARD_INPUT or not path.is_dir():
        return [path]
    found = sorted(
        file
        for file in path.rglob("*")
        if kind_of(file) in SUFFIXES
        and not any(part.startswith(".") for part in file.relative_to(path).parts)
        and not file.is_dir()
    )
    if not found:
        raise InputError(f"the folder has no file that ends in {', '.join(SUFFIXES)}")
    return found


@contextmanager
def open_file(path: Path, on_read: Callable[[int], None]) -> Iterator[io.BufferedReader]:
    """Whatever stops the reading is an InputError. `on_read` is told of the bytes on disk."""
    try:
        is_input = path == STANDARD_INPUT
        with io.FileIO(0 if is_input else path, closefd=not is_input) as file:
            stream: io.BufferedReader
            stream = io.BufferedReader(_Pieces(file.read, on_read), BUFFER_BYTES)
            head = stream.peek()
            if head.startswith((GZIP_MAGIC, ZSTD_MAGIC)):
                is_gzip = head.startswith(GZIP_MAGIC)
                inner = gzip.GzipFile(fileobj=stream) if is_gzip else zstd.ZstdFile(stream)
                stream = io.BufferedReader(_Pieces(inner.read1, lambda _: None), BUFFER_BYTES)
            yield stream
    except (gzip.BadGzipFile, EOFError, zlib.error, zstd.ZstdError):
        raise InputError("its compression is damaged, or the file is cut short") from None
    except OSError as error:
        raise InputError(error.strerror or str(error)) from None


class _Pieces(io.RawIOBase):
    """Reads one piece at a time, so that all that comes before a damaged part is still had."""

    def __init__(self, read: Callable[[int], bytes], on_read: Callable[[int], None]) -> None:
        self._read, self._on_read = read, on_read

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        piece = self._read(len(buffer))
        buffer[: len(piece)] = piece
        self._on_read(len(piece))
        return len(piece)
