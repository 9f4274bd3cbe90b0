"""Reads several files as one stream of outcomes."""

import contextlib
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from monitor.config import Config
from monitor.errors import InputError
from monitor.sources.files.formats import entries
from monitor.sources.files.opening import STANDARD_INPUT, files_in, kind_of, open_file
from monitor.sources.files.spool import TraceSpool
from monitor.sources.records.reader import RecordReader, unreadable
from monitor.traces.otlp import Export
from monitor.traces.outcome import Outcome


class FileReader:
    """A fault in a row or a file is a NotScored that names it, and the reading goes on."""

    def __init__(self, paths: Iterable[Path], config: Config) -> None:
        self.done = 0
        self.total: int | None = 0
        """With `done`, the progress in bytes: of the files, then of the traces in them."""
        self._paths, self._config = paths, config
        self._records = RecordReader(config.records)

    def __iter__(self) -> Iterator[Outcome]:
        """Records in their order, and after them the runs of the traces."""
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

    def _read(self, path: Path, spool: TraceSpool) -> Iterator[Outcome]:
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
                for where, entry in entries(stream, kind_of(path), self._config.records):
                    yield f"{name}: {where}", entry
        except InputError as error:
            yield name, error

    def _advance(self, size: int) -> None:
        self.done += size


def _size(path: Path) -> int:
    with contextlib.suppress(OSError):
        return path.stat().st_size
    return 0
