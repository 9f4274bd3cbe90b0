"""The data folder: private to its user, and used by one `serve` at a time."""

import fcntl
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
