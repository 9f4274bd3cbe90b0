"""Reads plain records as interactions. A bad record costs nothing but itself."""

import hashlib
import io
import re
import time
from collections import Counter
from collections.abc import Iterator
from typing import Any

import msgspec

from monitor.config.sections import RecordsConfig
from monitor.errors import InputError, TooLargeError
from monitor.formats.fields import FieldMap
from monitor.formats.foreign import foreign_record
from monitor.formats.interaction import IncompleteError, read_interaction
from monitor.formats.json_values import json_values
from monitor.formats.outcome import NotScored, Run, RunOrReason

MAX_RECORDS, MAX_FAULTS = 200_000, 10_000
"""In one body."""
MAX_IGNORED_NAMES = 30
RETRY_SECONDS = 600
"""Identical records with no id or time are one record if they come within this time."""

_encode = msgspec.json.Encoder(order="deterministic").encode
_ID_WITH_PERIOD = re.compile("[0-9a-f]{24}00[0-9a-f]{6}")
_FIRST_PERIOD = 1_700_000_000 // RETRY_SECONDS


def id_in_other_period(key: str, periods_later: int) -> str | None:
    """If this id was made for a record with no id or time, that of the same record in another
    period. A retry that crosses into the next one gets it from a process that missed the first."""
    period = int(key[24:], 16) if _ID_WITH_PERIOD.fullmatch(key) else 0
    if not _FIRST_PERIOD < period <= time.time() // RETRY_SECONDS + 1:
        return None
    return f"{key[:24]}{period + periods_later:08x}"


def read_records(body: bytes, config: RecordsConfig, origin: str = "") -> list[RunOrReason]:
    """One JSON interaction, an array of them, or JSON Lines."""
    return list(each_record(body, RecordReader(config, origin)))


def each_record(body: bytes, reader: "RecordReader") -> Iterator[RunOrReason]:
    """As `read_records`, one at a time: a record takes many times its size once it is read."""
    count = 0
    faults: list[str] = []
    for count, (where, value) in enumerate(json_values(io.BytesIO(body)), 1):
        outcome = reader.read(value, where)
        if isinstance(outcome, NotScored):
            faults.append(outcome.detail)
        if len(faults) > MAX_FAULTS:
            raise InputError(f"over {MAX_FAULTS:,} records are bad, from {faults[0]}")
        if count > MAX_RECORDS:
            raise TooLargeError(f"it has over {MAX_RECORDS:,} records: send smaller batches")
        yield outcome
    if not count:
        raise InputError("there is no interaction in it: expected JSON or JSON Lines")


def unreadable(where: str, error: InputError) -> NotScored:
    is_large = isinstance(error, TooLargeError)
    return NotScored(None, "too_large" if is_large else "malformed", f"{where}: {error}")


class RecordReader:
    """Reads the records of one body or stream.

    `origin` goes into the ids that it makes. So does the time `received`, for a record that has
    no time of its own.
    """

    def __init__(
        self, config: RecordsConfig, origin: str = "", received: float | None = None
    ) -> None:
        self._period = None if received is None else int(received // RETRY_SECONDS)
        self._fields = FieldMap(config)
        self._origin = origin
        self._repeats: Counter[bytes] = Counter()
        self.ignored: dict[str, None] = {}
        """The first keys that had a value and gave no field."""

    def read(self, record: Any, where: str) -> RunOrReason:
        """`record` is decoded JSON, or the InputError that decoding it gave."""
        try:
            if isinstance(record, InputError):
                raise record
            if type(record) is not dict:
                raise InputError("an interaction must be a JSON object")
            known, others = self._fields.split(record)
            interaction = read_interaction(known)
        except IncompleteError as error:
            return NotScored(None, "incomplete", f"{where}: {error}")
        except InputError as error:
            kind = foreign_record(record) if type(record) is dict else None
            return unreadable(where, InputError(f"it is {kind}") if kind else error)
        for key, value in others.items():
            is_new = key not in self.ignored and len(self.ignored) < MAX_IGNORED_NAMES
            if is_new and value not in (None, "", [], {}) and not self._fields.field_of(key):
                self.ignored[key] = None
        run = Run(interaction, size=len(_encode(interaction)))
        if interaction.id:
            return run
        digest = interaction.id = self._id_of(_encode((interaction, list(others.values()))))
        if not interaction.timestamp and self._period is not None:
            interaction.id = f"{digest[:24]}{self._period:08x}"
            run.earlier_id = id_in_other_period(interaction.id, -1)
        return run

    def _id_of(self, content: bytes) -> str:
        digest = hashlib.sha256(content).digest()[:16]
        self._repeats[digest] += 1
        place = f"{self._origin} {self._repeats[digest]}".encode()
        return hashlib.sha256(digest + place).hexdigest()[:32]
