"""Acknowledged data that a bug of ours kept from being stored, set aside until it is replayed."""

import logging
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from monitor.config import Config
from monitor.errors import UnavailableError
from monitor.formats.outcome import Unstored
from monitor.results.privacy import Privacy
from monitor.scoring.raw_files import RawFile, RawFiles, decode_runs, encode_runs
from monitor.store import Store, tombstones
from monitor.store.size_limit import DAY

log = logging.getLogger(__name__)

RUNS = ".runs"


class DeadLetters:
    """Commands and a running `serve` share the folder. A letter to replay moves to a subfolder."""

    def __init__(self, config: Config, data: Path) -> None:
        self._config = config
        self._kept = RawFiles(data / "dead-letters", config.inbox.max_mb * 2**20)
        self.to_replay = RawFiles(self._kept.folder / "replay", config.inbox.max_mb * 2**20)

    def __iter__(self) -> Iterator[RawFile]:
        yield from self._kept
        yield from self.to_replay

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
            with suppress(FileNotFoundError):
                letter.path.rename(self.to_replay.folder / letter.path.name)
        return len(letters)

    def remove_written_before(self, before: float) -> int:
        old = [letter for letter in self if letter.written < before]
        for letter in old:
            letter.path.unlink(missing_ok=True)
        return len(old)

    def expire(self, now: float) -> None:
        if count := self.remove_written_before(now - self._config.retention.text_days * DAY):
            log.warning("%d dead letters were not replayed within retention.text_days", count)

    def remove_drafts(self) -> None:
        self._kept.remove_drafts()
        self.to_replay.remove_drafts()

    def remove_erased(self, store: Store, privacy: Privacy) -> int:
        """Take out the runs that `forget` has erased. Returns their number."""
        count = 0
        for files in (self._kept, self.to_replay):
            for path in [letter.path for letter in files if letter.path.suffix == RUNS]:
                with suppress(FileNotFoundError):
                    runs = decode_runs(path.read_bytes())
                    with store.write() as conn:
                        arriving = [run.interaction for run in runs]
                        erased = tombstones.turn_away(conn, arriving, privacy.key)
                    if not (left := [run for at, run in enumerate(runs) if at not in erased]):
                        path.unlink()
                    elif erased:
                        files.write(path, encode_runs(left))
                    count += len(erased)
        return count

    def remove_unread_with(self, identifier: str) -> int:
        """What could not be read cannot be divided, so a letter that holds this id goes whole."""
        unread = [letter.path for letter in self if letter.path.suffix != RUNS]
        holding = [path for path in unread if holds(path, identifier)]
        for path in holding:
            path.unlink(missing_ok=True)
        return len(holding)


def holds(path: Path, identifier: str) -> bool:
    """Whether raw data has this id in it: as text, or as the bytes of a trace id."""
    spellings = [identifier.encode(), identifier.lower().encode()]
    if len(identifier) == 32:
        with suppress(ValueError):
            spellings.append(bytes.fromhex(identifier))
    try:
        content = path.read_bytes()
    except FileNotFoundError:
        return False
    return any(spelling in content for spelling in spellings)
