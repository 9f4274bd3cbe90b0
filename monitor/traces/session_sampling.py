"""Names a trace's session from its root span alone, so that most traces can be dropped unread."""

from collections.abc import Sequence

from msgspec import Struct

from monitor.formats.messages import first
from monitor.formats.spans import Attributes, Origin, read_span
from monitor.traces.dialects import SESSION_KEYS
from monitor.traces.dialects.base import unquoted
from monitor.traces.open_trace import Held
from monitor.traces.reducing import UNREADABLE
from scorers.jsontext import as_text

_SESSION_KEYS = frozenset(SESSION_KEYS)


class SampledOut(Struct, gc=False):
    """One service's part of a trace. Another's may belong to another session."""

    service: bytes


def session_in(attributes: Attributes) -> str:
    if _SESSION_KEYS.isdisjoint(attributes):
        return ""
    return as_text(unquoted(first(attributes, SESSION_KEYS)))


def root_session(item: bytes, origin: Origin, held: Sequence[Held]) -> str:
    """The session that this span names, if it is a root and its service sent all that is `held`."""
    try:
        span = read_span(item, origin, 0)
        if span.parent:
            return ""
        service = origin.service_digest
        span.load()
        is_alone = all(delivery.origin.service_digest == service for _, delivery in held)
    except UNREADABLE:
        return ""
    return session_in(span.attributes) if is_alone else ""
