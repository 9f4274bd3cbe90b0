"""Gathers each trace's spans and logs from all the files before any is read as a run.

A trace's logs may be a gigabyte away from its spans, in another file. So the items wait in a
nameless temporary file, and only their places are kept in memory.
"""

from collections.abc import Callable, Iterator
from tempfile import SpooledTemporaryFile

import msgspec

from monitor.config.sections import AssemblyConfig
from monitor.formats.otlp import Export, OtlpBatch
from monitor.formats.outcome import RunOrReason
from monitor.formats.spans import Encoding, Origin, Signal
from monitor.traces.assembly import Assembler
from monitor.traces.missing_roots import RootHistory

IN_MEMORY_BYTES = 16 * 2**20
BATCH_BYTES = 2**19

_encode = msgspec.msgpack.Encoder().encode
_decode = msgspec.msgpack.Decoder(tuple[int, list[bytes]]).decode


class TraceSpool:
    def __init__(self) -> None:
        self.size = 0
        self._file = SpooledTemporaryFile(IN_MEMORY_BYTES)  # noqa: SIM115
        self._origins: dict[tuple[Signal, Encoding, bytes, bytes], int] = {}
        self._places: dict[bytes, list[int]] = {}
        """Per trace, in order of first sight: start, length, start, length and so on."""

    def add(self, export: Export) -> None:
        pieces = []
        for batch in export.batches:
            origin = self._origins.setdefault(
                msgspec.structs.astuple(batch.origin), len(self._origins)
            )
            by_trace: dict[bytes, list[bytes]] = {}
            for trace_id, item in zip(batch.trace_ids, batch.items, strict=True):
                by_trace.setdefault(trace_id, []).append(item)
            for trace_id, items in by_trace.items():
                pieces.append(piece := _encode((origin, items)))
                self._places.setdefault(trace_id, []).extend((self.size, len(piece)))
                self.size += len(piece)
        self._file.write(b"".join(pieces))

    def outcomes(
        self, config: AssemblyConfig, on_read: Callable[[int], None]
    ) -> Iterator[RunOrReason]:
        origins = [Origin(*fields) for fields in self._origins]
        assembler, roots, size = Assembler(config), RootHistory(), 0
        for trace_id, places in self._places.items():
            for start, length in zip(places[::2], places[1::2], strict=True):
                self._file.seek(start)
                origin, items = _decode(self._file.read(length))
                batch = OtlpBatch(origins[origin], [trace_id] * len(items), items)
                assembler.add(Export([batch]), 0, None)
                size += length
            if size >= BATCH_BYTES:
                yield from roots.without_cut_off_runs(assembler.flush())
                on_read(size)
                assembler, size = Assembler(config), 0
        yield from roots.without_cut_off_runs(assembler.flush())
        on_read(size)

    def close(self) -> None:
        self._file.close()
