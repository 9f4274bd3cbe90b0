"""Reads plain records as interactions. A bad record costs nothing but itself."""

import hashlib
import io
from collections import Counter
from typing import Any

import msgspec

from monitor.config.sections import RecordsConfig
from monitor.errors import InputError, TooLargeError
from monitor.formats.fields import FieldMap
from monitor.formats.interaction import read_interaction
from monitor.formats.json_values import json_values
from monitor.formats.outcome import NotScored, Run, RunOrReason

MAX_RECORDS, MAX_FAULTS = 200_000, 10_000
"""In one body, all of whose outcomes are in memory at once."""

_encode = msgspec.json.Encoder(order="deterministic").encode


def read_records(body: bytes, config: RecordsConfig, origin: str = "") -> list[RunOrReason]:
    """One JSON interaction, an array of them, or JSON Lines."""
    reader = RecordReader(config, origin)
    outcomes: list[RunOrReason] = []
    faults: list[NotScored] = []
    for where, value in json_values(io.BytesIO(body)):
        outcomes.append(outcome := reader.read(value, where))
        if isinstance(outcome, NotScored):
            faults.append(outcome)
        if len(faults) > MAX_FAULTS:
            raise InputError(f"over {MAX_FAULTS:,} records are bad, from {faults[0].detail}")
        if len(outcomes) > MAX_RECORDS:
            raise TooLargeError(f"it has over {MAX_RECORDS:,} records: send smaller batches")
    if not outcomes:
        raise InputError("there is no interaction in it: expected JSON or JSON Lines")
    return outcomes


def unreadable(where: str, error: InputError) -> NotScored:
    is_large = isinstance(error, TooLargeError)
    return NotScored(None, "too_large" if is_large else "malformed", f"{where}: {error}")


class RecordReader:
    """Reads the records of one body or stream. `origin` goes into the ids that it makes."""

    def __init__(self, config: RecordsConfig, origin: str = "") -> None:
        self._fields = FieldMap(config)
        self._origin = origin
        self._repeats: Counter[bytes] = Counter()

    def read(self, record: Any, where: str) -> RunOrReason:
        """`record` is decoded JSON, or the InputError that decoding it gave."""
        try:
            if isinstance(record, InputError):
                raise record
            if type(record) is not dict:
                raise InputError("an interaction must be a JSON object")
            known, others = self._fields.split(record)
            interaction = read_interaction(known)
        except InputError as error:
            return unreadable(where, error)
        interaction.id = interaction.id or self._id_of(_encode((interaction, others)))
        return Run(interaction)

    def _id_of(self, content: bytes) -> str:
        digest = hashlib.sha256(content).digest()[:16]
        self._repeats[digest] += 1
        place = f"{self._origin} {self._repeats[digest]}".encode()
        return hashlib.sha256(digest + place).hexdigest()[:32]
