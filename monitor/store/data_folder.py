"""The data folder: private to its user, and used by one `serve` at a time."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from monitor.errors import InputError

DEMO_MARK = "demo"
"""Present while the folder holds only simulated data, which the next demo may delete."""


@contextmanager
def claim(data: Path) -> Iterator[None]:
    try:
        data.mkdir(mode=0o700, parents=True, exist_ok=True)
        if data.stat().st_uid == os.geteuid() and not any(data.iterdir()):
            data.chmod(0o700)  # one that holds other things is left alone; our files are private
        (data / "lock").touch(mode=0o600)
        lock = (data / "lock").open("rb+")
    except OSError as error:
        raise InputError(f"cannot use {data} as the data folder: {error.strerror}") from None
    with lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"another `serve` is using {data}: give this one --data") from None
        yield


def sync_folder(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
