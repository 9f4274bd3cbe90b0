"""A bounded, private folder of acknowledged data that is not stored yet, and so is not redacted."""

import json
import os
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import msgspec

from monitor.errors import UnavailableError
from monitor.formats.outcome import Run
from monitor.store.data_folder import sync_folder

MAX_FILES = 10_000
_DRAFT = ".draft"


class RawFile(NamedTuple):
    path: Path
    size: int

    @property
    def written(self) -> float:
        return int(self.path.stem) / 1e9


class RawFiles:
    """A file's name is the time at which it was first written, and the kind of its content."""

    def __init__(self, folder: Path, max_bytes: int) -> None:
        self.folder, self._max_bytes = folder, max_bytes

    def __iter__(self) -> Iterator[RawFile]:
        """Oldest first. Another process may take any of them away meanwhile."""
        for path in sorted(self.folder.glob("[0-9]*.*")):
            with suppress(FileNotFoundError):
                yield RawFile(path, path.stat().st_size)

    def is_full(self) -> bool:
        sizes = [file.size for file in self]
        return len(sizes) >= MAX_FILES or sum(sizes) >= self._max_bytes

    def add(self, suffix: str, content: bytes) -> None:
        self.write(self.folder / f"{time.time_ns()}{suffix}", content)

    def write(self, path: Path, content: bytes) -> None:
        """Returns once it would survive a power cut, or raises UnavailableError."""
        try:
            for folder in (self.folder.parent, self.folder):
                if not folder.exists():
                    folder.mkdir(mode=0o700)
                    sync_folder(folder.parent)
            draft = self.folder / f"{_DRAFT}{os.getpid()}"
            draft.touch(mode=0o600)
            with draft.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            draft.rename(path)
            sync_folder(self.folder)
        except OSError as error:
            raise UnavailableError(f"cannot write to the data folder: {error.strerror}") from None

    def remove_drafts(self) -> None:
        """Those that a crash left. Their data was still with its source."""
        for draft in self.folder.glob(f"{_DRAFT}*"):
            draft.unlink(missing_ok=True)


def encode_runs(runs: Sequence[Run]) -> bytes:
    """With another encoder than the store's, whose refusal may be the reason that they are here."""
    return json.dumps(msgspec.to_builtins(runs, enc_hook=str)).encode()


def decode_runs(content: bytes) -> list[Run]:
    return msgspec.convert(json.loads(content), list[Run])
