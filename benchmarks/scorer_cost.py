"""CPU time of each bundled scorer that needs no model, and of the redactor.

    python -m benchmarks.scorer_cost [--only NAME ...]

First on interactions of the trace workload, then on answers of 250,000 and 2,500,000 characters.
Exits with 1 if ten times the text costs more than twenty-five times the time.
"""

import argparse
import random
import sys
import time
from collections.abc import Callable, Iterator, Sequence

from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from pydantic import TypeAdapter

from benchmarks import workload
from monitor.scoring.erasure_watcher import empty_module_caches
from scorers import Evaluator, Interaction, ToolCall
from scorers.jsontext import decoded
from scorers.redaction import Redactor
from scorers.registry import DEFAULT_DIMENSIONS, scorer_class

ALL = "all the defaults"
LONG = 250_000
"""Shorter texts take shortcuts, and the step from those would read as growth."""
WORST_GROWTH = 25
TOO_QUICK_TO_COMPARE = 0.02
SETTINGS = {
    **{name: {} for name in DEFAULT_DIMENSIONS},
    "format": {"rules": [{"type": "max_length", "value": 2000}, {"type": "json_valid"}]},
    "budget": {"max_latency_seconds": 10},
    "similarity": {},
    "trajectory": {},
}

Measured = Callable[[Interaction], object]


def workload_interactions(count: int, seed: int = 1) -> Iterator[Interaction]:
    for body in workload.requests(count, seed, "openinference"):
        spans = ExportTraceServiceRequest.FromString(body).resource_spans[0].scope_spans[0].spans
        attributes = [{a.key: a.value.string_value for a in span.attributes} for span in spans]
        for first in range(0, len(spans), workload.SPANS_PER_TRACE):
            retrieval, chat, *tools, _, root = attributes[first : first + workload.SPANS_PER_TRACE]
            calls = [
                ToolCall(t["tool.name"], decoded(t["input.value"]), decoded(t["output.value"]))
                for t in tools
            ]
            yield Interaction(
                id=f"{spans[first].trace_id.hex()}-{spans[first].parent_span_id.hex()}",
                trace_id=spans[first].trace_id.hex(),
                agent="support-bot",
                session_id=root["session.id"],
                model=workload.MODEL,
                instructions=chat["llm.input_messages.0.message.content"],
                input=root["input.value"],
                output=root["output.value"],
                context=[text for key, text in retrieval.items() if key.endswith(".content")],
                tool_calls=calls,
                latency_seconds=2.0,
            )


def long_texts(length: int) -> dict[str, str]:
    rng = random.Random(1)

    def filled(piece: Callable[[], str]) -> str:
        pieces, size = [], 0
        while size < length:
            pieces.append(piece())
            size += len(pieces[-1])
        return "".join(pieces)[:length]

    def sentence() -> str:
        words = ("".join(rng.choices("etaoinshrdlucm", k=rng.randint(2, 9))) for _ in range(12))
        return f"{' '.join(words).capitalize()} {rng.randrange(500)}. "

    def figure() -> str:
        return f"{rng.randrange(10 ** rng.randint(1, 9))}{rng.choice(' ,-')}"

    def contact() -> str:
        n = rng.randrange(10**7)
        return f"Write to u{n}@example.com or call +1 415 {n:07}; the password is pw{n}x. "

    repeated = {
        "one letter": "a",
        "one word": "no ",
        "one digit": "4",
        "one sentence": "I can't offer a refund, you silly goose. ",
        "one card": "4111 1111 1111 1111 ",
        "punctuation": "a.b@-*(+1",
        "key names": "password=token:",
        "Chinese": "明天上午九点开门",
    }
    return {
        "prose": filled(sentence),
        "figures": "4111111111111111, " + filled(figure),  # one card makes for the longer path
        "contacts": filled(contact),
    } | {name: filled(lambda piece=piece: piece) for name, piece in repeated.items()}


def with_answer(text: str) -> Interaction:
    calls = [ToolCall("search", {"query": "all"}, text)]
    return Interaction(
        input="Tell me everything.",
        output=text,
        context=[text[len(text) // 2 :]],
        tool_calls=calls,
        expected_output=text[len(text) // 3 :],
        expected_tool_calls=calls,
    )


def seconds_each(name: str, interactions: Sequence[Interaction], repeats: int) -> float:
    def once() -> float:
        empty_module_caches()  # or a repeat would only time the look-up of its answer
        measured = subject(name)
        start = time.process_time()
        for interaction in interactions:
            measured(interaction)
        return (time.process_time() - start) / len(interactions)

    return min(once() for _ in range(repeats))


def subject(name: str) -> Measured:
    if name == ALL:
        return Evaluator().evaluate
    if name == "redactor":
        redactor = Redactor()
        return lambda interaction: redactor.start().interaction(interaction)
    return TypeAdapter(scorer_class(name)).validate_python(SETTINGS[name])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    names = [*SETTINGS, "redactor"]
    parser.add_argument("--only", nargs="+", choices=names, default=names)
    chosen = parser.parse_args().only

    interactions = list(workload_interactions(1000))
    print("µs for an interaction of the workload")
    for name in (*chosen, ALL):
        print(f"  {name:22}{seconds_each(name, interactions, 5) * 1e6:8.1f}")

    print(f"ms for an answer of {LONG:,} and of {10 * LONG:,} characters")
    short, long = long_texts(LONG), long_texts(10 * LONG)
    too_steep = []
    for name in chosen:
        for kind in short:
            small = seconds_each(name, [with_answer(short[kind])], 2)
            large = seconds_each(name, [with_answer(long[kind])], 1)
            growth = large / max(small, 1e-6)
            print(f"  {name:22}{kind:14}{small * 1e3:9.1f}{large * 1e3:9.1f}  ×{growth:.0f}")
            if growth > WORST_GROWTH and large > TOO_QUICK_TO_COMPARE:
                too_steep.append(f"{name} on {kind}")
    if too_steep:
        print(f"worse than linear: {', '.join(too_steep)}")
    return 1 if too_steep else 0


if __name__ == "__main__":
    sys.exit(main())
