"""Makes the held spans and logs of a trace smaller."""

from itertools import groupby

from google.protobuf.message import DecodeError

from monitor.formats.spans import read_log
from monitor.traces.open_trace import Held
from monitor.traces.packing import Pack, Packed, has_dialect, pack_logs, pack_span, span_of

UNREADABLE = (DecodeError, ValueError, TypeError, KeyError, AttributeError, RecursionError)
"""What a damaged item raises. It is left as it is, for the completeness check to report."""
SMALLEST_PACKED_SPAN = 512
MANY_ORDINARY_SPANS = 50


def packed(items: list[Held], pack: Pack) -> list[Held]:
    result: list[Held] = []
    for delivery, group in groupby(items, lambda held: held[1]):
        origin, some = delivery.origin, [item for item, _ in group]
        raw = [item for item in some if isinstance(item, bytes)]
        try:
            if origin.signal == "logs":
                some = [*(i for i in some if isinstance(i, Packed)), *pack_logs(pack, raw, origin)]
            else:
                some = [
                    pack_span(pack, item, origin)
                    if isinstance(item, bytes) and len(item) >= SMALLEST_PACKED_SPAN
                    else item
                    for item in some
                ]
        except UNREADABLE:
            pass
        result += [(item, delivery) for item in some]
    return result


def without_ordinary_leaves(items: list[Held]) -> list[Held]:
    """Leave out queries and the like, if there are many: no step of a run is beneath them."""
    is_step = [has_dialect(item, delivery.origin) for item, delivery in items]
    if is_step.count(False) < MANY_ORDINARY_SPANS:
        return items
    parents: dict[bytes, bytes] = {}
    ids, wanted = [], []
    try:
        for (item, delivery), step in zip(items, is_step, strict=True):
            if delivery.origin.signal == "traces":
                span = span_of(item, delivery.origin, 0)
                parents[span.id] = span.parent
                ids.append(span.id)
                if not span.parent or span.is_server:
                    wanted.append(span.id)
            elif isinstance(item, Packed):
                ids.append(item.span_id)
            else:
                ids.append(read_log(item, delivery.origin)[0])
            if step:
                wanted.append(ids[-1])
    except UNREADABLE:
        return items
    kept: set[bytes] = set()
    for span_id in [ids[0], *wanted]:  # with the first, its wait is not begun anew
        ancestor = span_id
        while ancestor not in kept:
            kept.add(ancestor)
            ancestor = parents.get(ancestor, ancestor)
    return [held for held, span_id in zip(items, ids, strict=True) if span_id in kept]
