"""Finds and opens the files that `score` is given, and reads them as one stream of runs."""

import contextlib
import gzip
import io
import sys
import tempfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from monitor.config import Config
from monitor.errors import InputError
from monitor.formats.compression import GZIP_MAGIC, ZSTD_MAGIC
from monitor.formats.files import entries
from monitor.formats.interaction import apply_config
from monitor.formats.otlp import Export
from monitor.formats.outcome import Run, RunOrReason
from monitor.formats.records import RecordReader, unreadable
from monitor.traces.spool import TraceSpool


class FileReader:
    """A fault in a row or a file is a NotScored that names it, and the reading goes on."""

    def __init__(self, paths: Iterable[Path], config: Config) -> None:
        self.done = 0
        self.total: int | None = 0
        """With `done`, the progress in bytes: of the files, then of the traces in them."""
        self._paths, self._config = paths, config
        self._records = RecordReader(config.records)

    def __iter__(self) -> Iterator[RunOrReason]:
        """Records in their order, and after them the runs of the traces."""
        for outcome in self._read_all():
            if isinstance(outcome, Run):
                apply_config(outcome.interaction, self._config)
            yield outcome

    @property
    def ignored_fields(self) -> list[str]:
        return list(self._records.ignored)

    def _read_all(self) -> Iterator[RunOrReason]:
        files: dict[Path, Path] = {}
        for path in self._paths:
            try:
                files |= {file.resolve(): file for file in files_in(path)}
            except (InputError, OSError) as error:
                yield unreadable(str(path), InputError(str(error)))
        self.total = sum(map(_size, files)) or None
        with contextlib.closing(TraceSpool()) as spool:
            for file in files.values():
                yield from self._read(file, spool)
            if spool.size:
                self.done, self.total = 0, spool.size
                yield from spool.outcomes(self._config.assembly, self._advance)

    def _read(self, path: Path, spool: TraceSpool) -> Iterator[RunOrReason]:
        name = "standard input" if path == STANDARD_INPUT else str(path)
        for where, entry in self._entries(path, name):
            if not isinstance(entry, Export):
                yield self._records.read(entry, where)
                continue
            try:
                spool.add(entry)
            except OSError as error:
                folder = tempfile.tempdir or "a temporary folder"
                raise InputError(
                    f"cannot write to {folder}: {error.strerror}; set TMPDIR"
                ) from None
            if entry.rejected:
                yield unreadable(where, InputError(f"{entry.rejected} left out: {entry.rejection}"))

    def _entries(self, path: Path, name: str) -> Iterator[tuple[str, object]]:
        try:
            with open_file(path, self._advance) as stream:
                for where, entry in entries(stream, format_of(path), self._config.records):
                    yield f"{name}: {where}", entry
        except InputError as error:
            yield name, error

    def _advance(self, size: int) -> None:
        self.done += size


def _size(path: Path) -> int:
    with contextlib.suppress(OSError):
        return path.stat().st_size
    return 0


if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

STANDARD_INPUT = Path("-")
SUFFIXES = (".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".pb", ".binpb", ".otlp")
BUFFER_BYTES = 2**18

_COMPRESSED = (".gz", ".zst", ".zstd")


def format_of(path: Path) -> str:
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
        if format_of(file) in SUFFIXES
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
