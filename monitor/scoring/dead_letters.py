"""Acknowledged data that a bug of ours kept from being stored, set aside until it is replayed."""

import logging
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path

from monitor.config import Config
from monitor.errors import UnavailableError
from monitor.formats.outcome import Unstored
from monitor.scoring.raw_files import RawFile, RawFiles, move_file, remove_file, runs_in
from monitor.store.size_limit import DAY

log = logging.getLogger(__name__)

_SHORTEST_UNMISTAKABLE_ID = 32


class DeadLetters:
    """Commands and a running `serve` share the folder. A letter to replay moves to a subfolder."""

    def __init__(self, config: Config, data: Path) -> None:
        self._config = config
        self._kept = RawFiles(data / "dead-letters", config.inbox.max_mb * 2**20)
        self.to_replay = RawFiles(self._kept.folder / "replay", config.inbox.max_mb * 2**20)
        self.folders = self._kept, self.to_replay

    def __iter__(self) -> Iterator[RawFile]:
        return chain(*self.folders)

    def add(self, unstored: Unstored) -> None:
        """Raises UnavailableError if there is no room, so that the data waits with its source."""
        if self._kept.is_full():
            raise UnavailableError(
                "the folder of dead letters is full: run `agent-monitor dead-letters`"
            )
        self._kept.add(f".{unstored.kind}", unstored.content)

    def request_replay(self) -> int:
        """Hand every letter to `serve`, now or at its next start. Returns their number."""
        letters = list(self._kept)
        for letter in letters:
            self.to_replay.folder.mkdir(mode=0o700, exist_ok=True)
            move_file(letter.path, self.to_replay.folder)
        return len(letters)

    def remove_written_before(self, before: float) -> int:
        old = [letter for letter in self if letter.written < before]
        for letter in old:
            remove_file(letter.path)
        return len(old)

    def expire(self, now: float) -> None:
        if count := self.remove_written_before(now - self._config.retention.text_days * DAY):
            log.warning("%d dead letters were not replayed within retention.text_days", count)

    def remove_drafts(self) -> None:
        self._kept.remove_drafts()
        self.to_replay.remove_drafts()

    def remove_unread_with(self, identifier: str) -> int:
        """What could not be read cannot be divided, so a letter that holds this id goes whole."""
        unread = [letter.path for letter in self if runs_in(letter.path) is None]
        holding = [path for path in unread if holds(path, identifier)]
        for path in holding:
            remove_file(path)
        return len(holding)


def holds(path: Path, identifier: str) -> bool:
    """Whether raw data has this id in it, and not just as a part of a longer one."""
    spellings = []
    for text in {identifier.encode(), identifier.lower().encode()}:
        spellings.append(rb"%b(?![\w-])(?<![\w-]%b)" % (re.escape(text), re.escape(text)))
        spellings.append(re.escape(b"\n" + bytes([len(text) % 128]) + text))  # in protobuf
    if len(identifier) >= _SHORTEST_UNMISTAKABLE_ID:
        spellings.append(re.escape(identifier.lower().encode()))
        with suppress(ValueError):  # the bytes of a trace id, which also begins its runs' ids
            spellings.append(re.escape(bytes.fromhex(identifier[:32])))
    try:
        content = path.read_bytes()
    except FileNotFoundError:
        return False
    return any(re.search(spelling, content) for spelling in spellings)
