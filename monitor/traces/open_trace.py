"""What is held of a trace while it is open, and remembered once it has closed."""

from collections.abc import Hashable, Iterator, Sequence

import msgspec
from msgspec import Struct

from monitor.errors import InputError
from monitor.formats.spans import Origin
from monitor.traces.packing import Item, Pack, Packed, Place

_SNAPSHOT_VERSION = 1
ITEM_OVERHEAD = 120  # bytes of Python objects around each held item
PACKED_OVERHEAD = 400


class Delivery(Struct, gc=False):
    """How a batch of items came."""

    origin: Origin
    time: float
    receipt: Hashable


Held = tuple[Item, Delivery]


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
    services: bytes = b""
    """Those that sent the spans, as `Origin.service_digest` gives them."""
    late: bytes = b""
    """Those of `inside` that came after their run had closed, from whichever service."""

    def reopen(self, ids: set[bytes]) -> None:
        """Forget that these spans, and these parents, were done with."""
        for field in self.__struct_fields__:
            setattr(self, field, b"".join(split_ids(getattr(self, field)) - ids))

    def weight(self) -> int:
        """How many ordinary traces' worth of memory these ids take."""
        return 1 + (len(self.inside) + len(self.outside) + len(self.late)) // 256


class OpenTrace(Struct, gc=False, eq=False):
    id: bytes
    """The trace's id. Where two services use the same span ids, the second's digest follows."""
    closed: ClosedSpans | None
    items: list[Held] = []
    receipts: set[Hashable] = set()
    size: int = 0
    """The memory that its items take."""
    received: int = 0
    """The bytes that they came as."""
    pack: Pack | None = None
    scattered: bool = False
    latest: float = 0
    """When its latest item came."""
    deadline: float = float("inf")
    """When to look at it next."""
    stuck: bool = False
    """Nothing in it is complete, and nothing has come since that was found."""
    is_waiting: bool = False
    """It has been looked at, and was not complete."""
    is_reduced: bool = False
    """It has been made as small as it can be, and nothing has come since."""

    @property
    def trace_id(self) -> bytes:
        return trace_id_of(self.id)


def trace_id_of(key: bytes) -> bytes:
    """The trace's own id, from an `OpenTrace.id`."""
    return key[:16]


def memory_of(items: Sequence[Held]) -> int:
    packs = {item.pack for item, _ in items if isinstance(item, Packed)}
    return item_memory(items) + sum(pack.memory for pack in packs)


def item_memory(items: Sequence[Held]) -> int:
    """Without their packs."""
    return sum(
        PACKED_OVERHEAD if isinstance(item, Packed) else len(item) + ITEM_OVERHEAD
        for item, _ in items
    )


def received_size(items: Sequence[Held]) -> int:
    return sum(item.size if isinstance(item, Packed) else len(item) for item, _ in items)


def split_ids(joined: bytes) -> set[bytes]:
    return {joined[start : start + 8] for start in range(0, len(joined), 8)}


class SavedTrace(Struct, array_like=True):
    id: bytes
    scattered: bool
    closed: ClosedSpans | None
    batches: list[tuple[Origin, list[bytes]]]
    packs: list[tuple[bytes, list[tuple[Origin, Place]]]] = []

    def records(self) -> Iterator[tuple[Origin, list[bytes]]]:
        yield from self.batches
        for content, places in self.packs:
            pack = Pack(content)
            for origin, place in places:
                yield origin, list(pack.records(place))


def save(traces: list[OpenTrace]) -> bytes:
    """A version byte, then MessagePack that holds each span and log as it was held."""
    saved = []
    for trace in traces:
        batches: list[tuple[Origin, list[bytes]]] = []
        places: dict[Pack, list[tuple[Origin, Place]]] = {}
        for item, delivery in trace.items:
            if isinstance(item, Packed):
                places.setdefault(item.pack, []).append((delivery.origin, item.place))
                continue
            if not batches or batches[-1][0] != delivery.origin:
                batches.append((delivery.origin, []))
            batches[-1][1].append(item)
        packs = [(pack.content(), held) for pack, held in places.items()]
        saved.append(SavedTrace(trace.id, trace.scattered, trace.closed, batches, packs))
    return bytes([_SNAPSHOT_VERSION]) + msgspec.msgpack.encode(saved)


def load(data: bytes) -> list[SavedTrace]:
    if data[:1] != bytes([_SNAPSHOT_VERSION]):
        raise InputError("open traces were saved in a format that this release does not know")
    try:
        return msgspec.msgpack.decode(data[1:], type=list[SavedTrace])
    except msgspec.DecodeError as error:
        raise InputError(f"saved open traces are damaged: {error}") from None
