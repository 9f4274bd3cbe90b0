"""Simulated customers, whose conversations reach the service as any agent's would: over OTLP."""

import random
import time

from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from opentelemetry.sdk.trace.sampling import ALWAYS_ON

from monitor.demo.agent import Good
from monitor.demo.shop import QUESTIONS
from monitor.demo.tracing import Conversation, Recording

AGENT = "support-bot"
HISTORY_MINUTES = 240
SESSIONS_PER_MINUTE = 4


class Release:
    """One version of the agent, deployed."""

    def __init__(self, agent: type[Good], version: str, url: str, token: str | None) -> None:
        resource = Resource({"service.name": AGENT, "service.version": version})
        self._provider = TracerProvider(ALWAYS_ON, resource, shutdown_on_exit=False)
        exporter = OTLPSpanExporter(
            f"{url}/v1/traces", headers={"authorization": f"Bearer {token}"}, timeout=3
        )
        self._provider.add_span_processor(
            BatchSpanProcessor(exporter, max_queue_size=20_000, schedule_delay_millis=500)
        )
        self._agent, self._tracer = agent, self._provider.get_tracer("demo")
        self._rng = random.Random(version)

    def serve_history(self) -> None:
        """The hours before the demo began, which give the drop detector its baseline."""
        now, sessions = time.time(), HISTORY_MINUTES * SESSIONS_PER_MINUTE
        for remaining in range(sessions, 0, -1):
            self.serve_customer(now - remaining * 60 / SESSIONS_PER_MINUTE)

    def serve_customer(self, start: float | None = None) -> None:
        rng = self._rng
        session = f"session-{rng.randbytes(4).hex()}"
        messages: Conversation = []
        for turn in range(rng.choice([1, 1, 1, 2])):
            question = rng.choice(QUESTIONS).format(order=rng.randint(1000, 9999))
            messages.append({"role": "user", "content": question})
            recording = Recording(self._tracer, (start or time.time() - 2) + turn)
            answer = self._agent(recording).answer(messages, session)
            messages.append({"role": "assistant", "content": answer})

    def retire(self) -> None:
        self._provider.shutdown()
