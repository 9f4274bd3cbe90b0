"""Finds an interaction whose scoring ends the process, so that restarts do not loop on it.

The one being scored is noted in a mapped file, which costs no system call and survives a crash.
"""

import mmap
from hashlib import blake2b
from pathlib import Path

STRIKES = 3
"""A kill can land on any interaction by chance, but hardly on the same one three times."""

_SIZE = 8
_REMEMBERED = 511
_NOTHING = bytes(_SIZE)


class CrashGuard:
    """The file holds the current interaction's digest, then those of past crashes, newest first."""

    def __init__(self, path: Path) -> None:
        path.touch(mode=0o600)
        with path.open("r+b") as file:
            # Written out, since touching a hole of a mapping on a full disk is a SIGBUS.
            file.write(bytes(_SIZE * (_REMEMBERED + 1) - len(file.read())))
            file.flush()
            self._map = mmap.mmap(file.fileno(), 0)
        if self._map[:_SIZE] != _NOTHING:
            self._map[_SIZE:] = self._map[:-_SIZE]
            self.leave()
        crashes = [self._map[at : at + _SIZE] for at in range(_SIZE, len(self._map), _SIZE)]
        self._set_aside = {digest for digest in set(crashes) if crashes.count(digest) >= STRIKES}

    def enter(self, interaction_id: str) -> bool:
        """Note that this one is being scored; False if it is to be set aside instead."""
        digest = blake2b(interaction_id.encode(), digest_size=_SIZE).digest()
        self._map[:_SIZE] = digest
        return digest not in self._set_aside

    def leave(self) -> None:
        self._map[:_SIZE] = _NOTHING
