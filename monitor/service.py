"""`serve`: builds the parts that the config asks for, starts them, and stops them in order."""

import asyncio
import ctypes
import gc
import logging
import platform
import signal
import socket
import sys
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from starlette.routing import Router

from monitor.alerts.watcher import DropWatcher
from monitor.config import Config
from monitor.config.sections import is_loopback
from monitor.errors import InputError
from monitor.exporters.prometheus import REGISTRY
from monitor.exporters.prometheus.scores import ScoreMetrics
from monitor.exporters.prometheus.service import READY
from monitor.health import Health
from monitor.ingest.admission import Ingest
from monitor.ingest.inbox.reader import InboxReader
from monitor.ingest.inbox.writer import Inbox
from monitor.results.indexing import keep_indexed
from monitor.results.recording import Recorder
from monitor.results.retention import keep_within_limits
from monitor.scoring.dead_letter_replay import DeadLetterReplay
from monitor.scoring.erasure_watcher import ErasureWatcher
from monitor.scoring.feedback import Feedback
from monitor.scoring.inline import CrashGuard, InlineScoring
from monitor.scoring.pipeline import Pipeline
from monitor.scoring.sampled import SampledScorer
from monitor.scoring.sessions import SessionScorer
from monitor.store import Store
from monitor.store.data_folder import DEMO_MARK, claim
from monitor.web.app import create_app
from monitor.web.context import Services
from monitor.web.probes import probe_routes
from monitor.web.server import HttpServer, listen, url_of

if TYPE_CHECKING:
    from grpc.aio import Server


class Parts:
    def __init__(self, config: Config, data: Path, store: Store, notice: str | None) -> None:
        health = Health()
        READY.set_function(lambda: not health.problems)
        metrics = ScoreMetrics(config.metrics, config.all_dimensions)
        REGISTRY.register(metrics)
        recorder = Recorder(config, store, metrics)
        pipeline = Pipeline(
            config, InlineScoring(config, CrashGuard(data / "scoring")), recorder, health, data
        )
        inbox = Inbox(config.inbox, data / "inbox", health)
        ingest = Ingest(inbox, config.records)
        self.services = Services(config, store, health, recorder, pipeline, ingest, notice)
        self.reader = InboxReader(config, inbox, pipeline.open_stream(), health)
        self.background: list[Callable[[], Coroutine[Any, Any, None]]] = [
            DropWatcher(config, store).run,
            pipeline.agent_queues.run,
            DeadLetterReplay(config, pipeline).run,
            ErasureWatcher(pipeline, recorder).run,
            partial(keep_within_limits, store, config.retention, health),
            partial(keep_indexed, store, health),
        ]
        """Each runs until it is cancelled."""

        if config.kafka.brokers:
            from monitor.ingest.kafka import KafkaSource

            self.background.append(KafkaSource(config, pipeline, health).run)
        for dimension in config.active_dimensions:
            if dimension.name in config.sampled_rates:
                scorer = SampledScorer(config, dimension, recorder)
                recorder.deferred.append(scorer)
                self.background.append(scorer.run)
        sessions = SessionScorer(config, recorder)
        recorder.deferred.append(sessions)
        self.background.append(sessions.run)
        self.feedback = Feedback(config, recorder)
        if config.judged_dimensions:
            from monitor.scoring.judge import JudgeWorker

            judge = JudgeWorker(config, recorder)
            recorder.deferred.append(judge.sampler)
            self.feedback.on_complaint = judge.sampler.add_complaint
            sessions.on_scored = judge.sampler.add_session
            self.background.append(judge.run)
        recorder.deferred.append(self.feedback)  # last, so that a rating finds its session and job
        if config.events.endpoint:
            from monitor.exporters.events import ResultEvents

            events = ResultEvents(config)
            recorder.listeners.append(events.emit)
            self.background.append(events.run)

    async def start_grpc(self) -> "Server | None":
        if not self.services.config.server.grpc_port:
            return None
        from monitor.ingest.grpc import start_grpc

        return await start_grpc(self.services.config, self.services.ingest)


log = logging.getLogger(__name__)

_M_ARENA_MAX = -8  # from malloc.h

THREADS = 16
"""For blocking work. Each is started only when all the others are busy."""

DRAIN_SECONDS = 5
"""Spent on the inbox at shutdown. What is left stays there for the next start."""

Companion = Callable[[Services, str], Coroutine[Any, Any, None]]
"""Runs beside the service, given its address, as the demo's traffic does."""


def serve(
    config: Config, data: Path, companion: Companion | None = None, notice: str | None = None
) -> None:
    """Returns after SIGTERM or SIGINT."""
    server = config.server
    if not is_loopback(server.host) and config.auth.ingest_token is None:
        raise InputError(
            f"listening on {server.host} needs tokens: set AGENT_MONITOR_AUTH__INGEST_TOKEN "
            "and AGENT_MONITOR_AUTH__READ_TOKEN"
        )
    _share_one_heap()
    with ExitStack() as stack:
        stack.enter_context(claim(data))
        main = stack.enter_context(listen(server.host, server.port, "--port"))
        probes = None
        if server.metrics_port is not None:
            probes = listen(server.metrics_host, server.metrics_port, "server.metrics_port")
            stack.enter_context(probes)
        if companion is None:
            (data / DEMO_MARK).unlink(missing_ok=True)
        store = Store.open(config, data, create=True)
        stack.callback(store.close)
        parts = Parts(config, data, store, notice)
        stack.callback(parts.services.pipeline.close)
        asyncio.run(_run(parts, main, probes, companion))


def _share_one_heap() -> None:
    """glibc gives each thread a heap, which stays as large as the largest request that it read."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


async def _run(
    parts: Parts, main: socket.socket, probes: socket.socket | None, companion: Companion | None
) -> None:
    services, stopping = parts.services, asyncio.Event()
    loop = asyncio.get_running_loop()
    # Each judge call may hold a thread while it looks up a name, and the inbox needs them too.
    loop.set_default_executor(ThreadPoolExecutor(THREADS + services.config.judge.concurrency))
    for number in (signal.SIGTERM, signal.SIGINT):
        loop.add_signal_handler(number, stopping.set)
    grpc = await parts.start_grpc()
    servers = [HttpServer(create_app(services, parts.feedback), main)]
    if probes is not None:
        servers.append(HttpServer(Router(probe_routes(services.health)), probes))
    serving = [asyncio.create_task(server.run_until_stopped()) for server in servers]
    reading = asyncio.create_task(parts.reader.run())
    background = [asyncio.create_task(run()) for run in parts.background]
    beside = [asyncio.create_task(companion(services, url_of(main)))] if companion else []
    tasks = [*serving, reading, *background, *beside]
    for task in tasks:
        # A part that dies takes the process with it: half a monitor would be wrong in silence.
        task.add_done_callback(lambda done: stopping.set() if _fault(done) else None)
    gc.freeze()
    gc.set_threshold(20_000, 20, 20)  # a batch makes many objects, and almost no cycles
    # Each call into SQLite hands the interpreter to a thread that redacts a large run.
    sys.setswitchinterval(0.0005)
    log.info("ready on %s", url_of(main))

    await stopping.wait()
    for task in beside:  # first, while what it has left to send can still be received
        task.cancel()
        await asyncio.wait([task], timeout=DRAIN_SECONDS)
    for server in servers:
        server.stop()
    if grpc is not None:
        await grpc.stop(1)
    await asyncio.wait(serving)
    parts.reader.stop()
    await asyncio.wait([reading], timeout=DRAIN_SECONDS)
    for task in tasks:
        task.cancel()
    await asyncio.wait(tasks, timeout=DRAIN_SECONDS)
    for fault in filter(None, map(_fault, tasks)):
        if isinstance(fault, InputError):
            raise fault
        log.critical("stopped by an internal error", exc_info=fault)
        raise SystemExit(1)
    log.info("stopped")


def _fault(task: asyncio.Task[None]) -> BaseException | None:
    return task.exception() if task.done() and not task.cancelled() else None
