"""Puts simulated customers' questions to the agent, and notes who got what they came for."""

import argparse
import json
from pathlib import Path

import agent
from langgraph.errors import GraphRecursionError
from openinference.instrumentation.langchain import LangChainInstrumentor
from opentelemetry import trace
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import ReadableSpan, TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor

QUESTIONS = [
    ("status", "Where is order {}?"),
    ("refund", "Please refund order {}."),
    ("status", "When does order {} arrive?"),
    ("refund", "I no longer need order {}, and want a refund."),
    ("address", "I have moved. Can you send order {} to my new address?"),
]
OUTCOMES = Path("outcomes.json")


class BackdatingExporter(OTLPSpanExporter):
    """Dates a trace's spans back, so that the tutorial need not wait for a baseline."""

    def __init__(self):
        super().__init__()
        self.minutes_ago = {}

    def export(self, spans):
        return super().export([self.backdated(span) for span in spans])

    def backdated(self, span):
        shift = self.minutes_ago[span.context.trace_id] * 60 * 10**9
        kept = "name context parent resource attributes events kind status instrumentation_scope"
        return ReadableSpan(
            **{field: getattr(span, field) for field in kept.split()},
            start_time=span.start_time - shift,
            end_time=span.end_time - shift,
        )


def ask(need, question, order):
    """Return whether the customer got what they came for. No tool changes an address."""
    try:
        reply = agent.answer([{"role": "user", "content": question}])
    except GraphRecursionError:
        print(f"{question} -> (an error)")
        return False
    print(f"{question} -> {reply}")
    return {"status": order["arrives"] in reply, "refund": "refunded" in order}.get(need, False)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", type=int)
    parser.add_argument("--backdate", type=int, default=0, metavar="MINUTES")
    options = parser.parse_args()

    exporter = BackdatingExporter()
    resource = Resource.create({"service.name": "shop", "service.version": agent.RELEASE})
    provider = TracerProvider(resource=resource)
    provider.add_span_processor(BatchSpanProcessor(exporter))
    trace.set_tracer_provider(provider)
    LangChainInstrumentor().instrument()

    outcomes = json.loads(OUTCOMES.read_text()) if OUTCOMES.exists() else []
    for n in range(options.count):
        order_id = 1000 + len(outcomes) % 9000  # each customer has an order of their own
        need, question = QUESTIONS[n % len(QUESTIONS)]
        with trace.get_tracer("shop").start_as_current_span("request") as span:
            trace_id = span.get_span_context().trace_id
            exporter.minutes_ago[trace_id] = options.backdate and 1 + n % options.backdate
            resolved = ask(need, question.format(order_id), agent.ORDERS[order_id])
        outcomes.append({"trace_id": f"{trace_id:032x}", "name": "resolved", "score": resolved})
    OUTCOMES.write_text(json.dumps(outcomes))


if __name__ == "__main__":
    main()
