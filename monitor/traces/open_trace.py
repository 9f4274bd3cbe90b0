"""What is held of a trace while it is open, and remembered once it has closed."""

from collections.abc import Hashable

import msgspec
from msgspec import Struct

from monitor.errors import InputError
from monitor.formats.spans import Origin

_SNAPSHOT_VERSION = 1


class Delivery(Struct, gc=False):
    """How a batch of items came."""

    origin: Origin
    time: float
    receipt: Hashable


class ClosedSpans(Struct, gc=False, array_like=True):
    """The ids, joined together, of a trace's spans that are done with."""

    inside: bytes = b""
    """Spans of closed runs. Their children are late."""
    outside: bytes = b""
    """Ordinary spans. A run may yet start beneath one."""
    missed: bytes = b""
    """Parents that had not come when their run was scored."""
    abandoned_parents: bytes = b""
    """Parents that had not come when their children were given up on."""

    def weight(self) -> int:
        """How many ordinary traces' worth of memory these ids take."""
        return 1 + (len(self.inside) + len(self.outside)) // 256


class OpenTrace(Struct, gc=False, eq=False):
    id: bytes
    closed: ClosedSpans | None
    items: list[tuple[bytes, Delivery]] = []
    receipts: set[Hashable] = set()
    size: int = 0
    scattered: bool = False
    latest: float = 0
    """When its latest item came."""
    deadline: float = float("inf")
    """When to look at it next."""
    stuck: bool = False
    """Nothing in it is complete, and nothing has come since that was found."""


def split_ids(joined: bytes) -> set[bytes]:
    return {joined[start : start + 8] for start in range(0, len(joined), 8)}


class SavedTrace(Struct, array_like=True):
    id: bytes
    scattered: bool
    closed: ClosedSpans | None
    batches: list[tuple[Origin, list[bytes]]]


def save(traces: list[OpenTrace]) -> bytes:
    """A version byte, then MessagePack that holds each span and log as it was received."""
    saved = []
    for trace in traces:
        batches: list[tuple[Origin, list[bytes]]] = []
        for item, delivery in trace.items:
            if not batches or batches[-1][0] != delivery.origin:
                batches.append((delivery.origin, []))
            batches[-1][1].append(item)
        saved.append(SavedTrace(trace.id, trace.scattered, trace.closed, batches))
    return bytes([_SNAPSHOT_VERSION]) + msgspec.msgpack.encode(saved)


def load(data: bytes) -> list[SavedTrace]:
    if data[:1] != bytes([_SNAPSHOT_VERSION]):
        raise InputError("open traces were saved in a format that this release does not know")
    try:
        return msgspec.msgpack.decode(data[1:], type=list[SavedTrace])
    except msgspec.DecodeError as error:
        raise InputError(f"saved open traces are damaged: {error}") from None
