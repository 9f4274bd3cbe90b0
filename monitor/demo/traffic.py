"""The demo from start to end: simulated customers of a good release and then a bad one."""

import asyncio
import random
import shutil
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import httpx
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from opentelemetry.sdk.trace.sampling import ALWAYS_ON
from opentelemetry.trace import NoOpTracer

from monitor.demo.agent import Bad, Good
from monitor.demo.customers import converse
from monitor.demo.tracing import Conversation, Recording
from monitor.errors import InputError
from monitor.store.data_folder import DEMO_MARK, claim
from monitor.web.context import Services

AGENT = "support-bot"
HISTORY_MINUTES = 240
SESSIONS_PER_MINUTE = 4
MOST_TURNS = 4
OUTCOMES_AT_ONCE = 10


class Release:
    """One version of the agent, deployed."""

    def __init__(self, agent: type[Good], version: str, url: str, token: str | None) -> None:
        resource = Resource({"service.name": AGENT, "service.version": version})
        self._provider = TracerProvider(ALWAYS_ON, resource, shutdown_on_exit=False)
        headers = {"authorization": f"Bearer {token}"}
        exporter = OTLPSpanExporter(f"{url}/v1/traces", headers=headers, timeout=3)
        self._http = httpx.Client(base_url=url, headers=headers, timeout=10, trust_env=False)
        self._outcomes: list[dict[str, object]] = []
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
        session = f"session-{self._rng.randbytes(4).hex()}"
        messages: Conversation = []

        def ask(question: str) -> tuple[str, bool]:
            when = (start or time.time() - 2 * MOST_TURNS) + len(messages)
            messages.append({"role": "user", "content": question})
            answer = self._agent(Recording(self._tracer, when)).answer(messages, session)
            right_answer = Good(Recording(NoOpTracer())).answer(messages)
            messages.append({"role": "assistant", "content": answer})
            return answer, answer == right_answer

        resolved = converse(self._rng, ask)
        self._outcomes.append({"session_id": session, "name": "resolved", "score": resolved})

    def report_outcomes(self) -> None:
        """As a shop's ticket system would: in a batch, after the conversations."""
        outcomes, self._outcomes = self._outcomes, []
        if outcomes:
            with suppress(httpx.TransportError):  # the service is stopping
                self._http.post("/v1/feedback", json=outcomes)

    def retire(self) -> None:
        self._provider.shutdown()
        self.report_outcomes()
        self._http.close()


NOTICE = "This is the demo: its agent and all of its traffic are simulated."


def clear_folder(data: Path) -> None:
    """Each demo starts afresh, and only in a folder that holds nothing else."""
    if data.is_dir() and any(data.iterdir()) and not (data / DEMO_MARK).exists():
        raise InputError(f"{data} holds data that is not the demo's: give the demo another --data")
    with claim(data):
        for path in data.glob("store.db*"):
            path.unlink()
        shutil.rmtree(data / "inbox", ignore_errors=True)
        (data / DEMO_MARK).touch(mode=0o600)


async def play(
    say: Callable[[str], None],
    report: Callable[[Services, str], None],
    services: Services,
    url: str,
) -> None:
    secret = services.config.auth.ingest_token
    token = None if secret is None else secret.get_secret_value()
    say(f"{NOTICE}\nVersion v1 of a support agent has run for {HISTORY_MINUTES // 60} hours…")
    async with _deployed(Release(Good, "v1", url, token)) as good:
        await asyncio.to_thread(good.serve_history)
        await _serve_customers(good, count=40, per_second=8)
    say("Version v2 is released…")
    async with _deployed(Release(Bad, "v2", url, token)) as bad:
        await _serve_customers(bad, count=100, per_second=8)
        await asyncio.to_thread(report, services, url)
        await _serve_customers(bad, count=10**9, per_second=3)


@asynccontextmanager
async def _deployed(release: Release) -> AsyncIterator[Release]:
    try:
        yield release
    finally:
        await asyncio.to_thread(release.retire)


async def _serve_customers(release: Release, count: int, per_second: float) -> None:
    for served in range(1, count + 1):
        release.serve_customer()
        if served % OUTCOMES_AT_ONCE == 0:
            await asyncio.to_thread(release.report_outcomes)
        await asyncio.sleep(1 / per_second)
