"""A bounded, private folder of acknowledged data that is not stored yet, and so is not redacted."""

import fcntl
import json
import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import msgspec

from monitor.errors import UnavailableError
from monitor.formats.outcome import Run
from monitor.results.privacy import Privacy
from monitor.store import Store, tombstones
from monitor.store.data_folder import sync_folder

MAX_FILES = 10_000
RUNS = ".runs"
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

    def is_full(self, sizes: Sequence[int] | None = None) -> bool:
        """A caller that knows the files' `sizes` spares listing them."""
        sizes = [file.size for file in self] if sizes is None else sizes
        return len(sizes) >= MAX_FILES or sum(sizes) >= self._max_bytes

    def add(self, suffix: str, content: bytes) -> RawFile:
        self._write(path := self.folder / f"{time.time_ns()}{suffix}", content, Path.rename)
        return RawFile(path, len(content))

    def rewrite(self, path: Path, content: bytes) -> None:
        """A file that has been removed meanwhile stays removed."""
        self._write(path, content, _replace_if_present)

    def _write(self, path: Path, content: bytes, place: Callable[[Path, Path], object]) -> None:
        """Returns once it would survive a power cut, or raises UnavailableError."""
        try:
            for folder in (self.folder.parent, self.folder):
                if not folder.exists():
                    folder.mkdir(mode=0o700)
                    sync_folder(folder.parent)
            draft = self.folder / f"{_DRAFT}{os.getpid()}-{threading.get_ident()}"
            draft.touch(mode=0o600)
            with draft.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            place(draft, path)
            sync_folder(self.folder)
        except OSError as error:
            raise UnavailableError(f"cannot write to the data folder: {error.strerror}") from None

    def remove_drafts(self) -> None:
        """Those that a crash left. Their data was still with its source."""
        for draft in self.folder.glob(f"{_DRAFT}*"):
            draft.unlink(missing_ok=True)


def remove_file(path: Path) -> None:
    with suppress(FileNotFoundError), _locked(path.parent):
        path.unlink()


def move_file(path: Path, folder: Path) -> None:
    with suppress(FileNotFoundError), _locked(path.parent):
        path.rename(folder / path.name)


def _replace_if_present(draft: Path, path: Path) -> None:
    with _locked(path.parent):
        if path.exists():
            draft.rename(path)
        else:
            draft.unlink()


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Against other threads and processes, none of which holds it for more than a rename."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def encode_runs(runs: Sequence[Run]) -> bytes:
    """With another encoder than the store's, whose refusal may be the reason that they are here."""
    return json.dumps(msgspec.to_builtins(runs, enc_hook=str)).encode()


def decode_runs(content: bytes) -> list[Run]:
    return msgspec.convert(json.loads(content), list[Run])


def runs_in(path: Path) -> list[Run] | None:
    """None if the file holds anything but runs that can be read, and no runs if it is gone."""
    try:
        return decode_runs(path.read_bytes()) if path.suffix == RUNS else None
    except FileNotFoundError:
        return []
    except (ValueError, msgspec.ValidationError):
        return None


def remove_erased_runs(files: RawFiles, store: Store, privacy: Privacy) -> int:
    """Take out the runs that `forget` has erased. Returns their number."""
    count = 0
    for path, _ in files:
        if runs := runs_in(path):
            with store.write() as conn:
                erased = tombstones.turn_away(conn, [run.interaction for run in runs], privacy.key)
            if not (left := [run for at, run in enumerate(runs) if at not in erased]):
                remove_file(path)
            elif erased:
                files.rewrite(path, encode_runs(left))
            count += len(erased)
    return count
