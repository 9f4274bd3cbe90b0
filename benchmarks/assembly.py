"""CPU time per trace of decoding, assembling and reading, beside a bare protobuf walk."""

import time
from collections.abc import Callable

from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from benchmarks import workload
from monitor.config.sections import AssemblyConfig
from monitor.formats.otlp import decode
from monitor.traces.assembly import Assembler

TRACES = 850


def walk(bodies: list[bytes]) -> None:
    """The yardstick: parse each request and put every span's attributes in a dict."""
    for body in bodies:
        for resource in ExportTraceServiceRequest.FromString(body).resource_spans:
            for span in resource.scope_spans[0].spans:
                _ = {pair.key: pair.value.string_value for pair in span.attributes}


def assemble(bodies: list[bytes], keep: bool = True) -> None:
    assembler = Assembler(AssemblyConfig(), lambda *_: keep)
    outcomes = 0
    for second, body in enumerate(bodies):
        assembler.add(decode(body, "traces", "protobuf"), second, second)
        outcomes += len(assembler.due(second))
    assert outcomes + len(assembler.due(len(bodies) + 2)) == TRACES


def microseconds(work: Callable[..., None], *arguments: object) -> float:
    times = []
    for _ in range(9):
        start = time.process_time()
        work(*arguments)
        times.append(time.process_time() - start)
    return min(times) / TRACES * 1e6


def main() -> None:
    for dialect in workload.DIALECTS:
        bodies = list(workload.requests(TRACES, 1, dialect))
        bare, kept = microseconds(walk, bodies), microseconds(assemble, bodies)
        dropped = microseconds(assemble, bodies, False)
        print(
            f"{dialect}: read {kept:.0f} µs ({kept / bare:.1f} times the bare walk), "
            f"sampled out {dropped:.1f} µs ({dropped / bare:.2f} times)"
        )


if __name__ == "__main__":
    main()
