"""Fills in the spans of a trace, leaving a very long one's prompts packed until they are read."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from operator import attrgetter
from typing import Any, cast

from monitor.formats.spans import Attributes, Event, Origin, Span, read_log, read_span
from monitor.traces.packing import Packed

LONGEST_RESIDENT_TEXT = 2048
_PACKED = object()


class SpanLoader:
    """Collects a trace's log events and packed spans, and then loads its spans."""

    def __init__(self) -> None:
        self.events: dict[bytes, list[Event]] = {}
        """By span id. A span whose logs are all packed has an empty list."""
        self.packed_spans: dict[bytes, Packed] = {}
        self.packed_logs: dict[bytes, list[tuple[Packed, Origin]]] = {}
        self._shared: dict[str, str] = {}
        self._recent: dict[bytes, Span] = {}
        """The span that was unpacked last."""

    def load(self, span: Span, lazily: bool) -> None:
        packed, logs = self.packed_spans.get(span.id), self.packed_logs.get(span.id, [])
        events = self.events.get(span.id, [])
        if packed is None and not logs:
            span.load()
            if events:
                span.events = (*span.events, *sorted(events, key=attrgetter("time")))
            return
        bare = Span(span.id, span.parent, span.start, span.end, span.origin, 0, span.source)
        again = partial(_unpack, self._recent, bare, packed, logs, events)
        whole = again()
        span.source, span.error = whole.small_fields(), whole.error
        span.attributes, span.events = whole.attributes, whole.events
        if lazily:
            span.is_lazy = True
            resident = {self._share(k): self._resident(v) for k, v in whole.attributes.items()}
            span.attributes = cast("Attributes", _LazyAttributes(resident, again))
            span.events = _LazyEvents(again) if whole.events else ()

    def _resident(self, value: Any) -> Any:
        if type(value) is str:
            return self._share(value) if len(value) <= LONGEST_RESIDENT_TEXT else _PACKED
        return _PACKED if type(value) in (list, dict) else value

    def _share(self, text: str) -> str:
        return self._shared.setdefault(text, text)


def _unpack(
    recent: dict[bytes, Span],
    span: Span,
    packed: Packed | None,
    logs: list[tuple[Packed, Origin]],
    events: list[Event],
) -> Span:
    if span.id in recent:
        return recent[span.id]
    source = read_span(next(packed.records()), span.origin, 0).source if packed else span.source
    whole = Span(span.id, span.parent, span.start, span.end, span.origin, 0, source)
    whole.load()
    records = {record: origin for some, origin in logs for record in some.records()}
    events = events + [
        event for r, o in records.items() if (event := read_log(r, o)[1]) not in events
    ]
    whole.events = (*whole.events, *sorted(events, key=attrgetter("time")))
    recent.clear()
    recent[span.id] = whole
    return whole


class _LazyAttributes(Mapping[str, Any]):
    def __init__(self, resident: Attributes, whole: Callable[[], Span]) -> None:
        self._resident, self._whole = resident, whole

    def __getitem__(self, key: str) -> Any:
        value = self._resident[key]
        return self._whole().attributes[key] if value is _PACKED else value

    def __contains__(self, key: object) -> bool:
        return key in self._resident

    def __iter__(self) -> Iterator[str]:
        return iter(self._resident)

    def __len__(self) -> int:
        return len(self._resident)


class _LazyEvents(Sequence[Event]):
    def __init__(self, whole: Callable[[], Span]) -> None:
        self._whole = whole

    def __getitem__(self, index: Any) -> Any:
        return self._whole().events[index]

    def __iter__(self) -> Iterator[Event]:
        return iter(self._whole().events)

    def __len__(self) -> int:
        return len(self._whole().events)
