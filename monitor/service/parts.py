"""Builds the parts that the config asks for, and imports no others."""

from collections.abc import Callable, Coroutine
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from monitor.alerts.live import DropWatcher
from monitor.config import Config
from monitor.health import Health
from monitor.metrics import REGISTRY
from monitor.metrics.pipeline import READY
from monitor.metrics.scores import ScoreMetrics
from monitor.pipeline.core import Pipeline
from monitor.pipeline.crash_guard import CrashGuard
from monitor.pipeline.feedback import Feedback
from monitor.pipeline.recorder import Recorder
from monitor.pipeline.scoring import Scoring
from monitor.pipeline.slow_lane import SlowLane
from monitor.service.upkeep import keep_within_limits
from monitor.sources.inbox import Inbox
from monitor.sources.inbox_reader import InboxReader
from monitor.sources.ingest import Ingest
from monitor.store import Store
from monitor.web.context import Services

if TYPE_CHECKING:
    from grpc.aio import Server


class Parts:
    def __init__(self, config: Config, data: Path, store: Store, notice: str | None) -> None:
        health = Health()
        READY.set_function(lambda: not health.problems)
        metrics = ScoreMetrics(config.metrics, config.active_dimensions)
        REGISTRY.register(metrics)
        recorder = Recorder(config, store, metrics)
        pipeline = Pipeline(config, Scoring(config, CrashGuard(data / "scoring")), recorder, health)
        inbox = Inbox(config.inbox, data / "inbox", health)
        ingest = Ingest(inbox, config.records)
        self.services = Services(config, store, health, recorder, pipeline, ingest, notice)
        self.reader = InboxReader(config, inbox, pipeline.open_stream(), health)
        self.background: list[Callable[[], Coroutine[Any, Any, None]]] = [
            DropWatcher(config, store).run,
            partial(keep_within_limits, store, config.retention, health),
        ]
        """Each runs until it is cancelled."""

        if config.kafka.brokers:
            from monitor.sources.kafka import KafkaSource

            self.background.append(KafkaSource(config, pipeline, health).run)
        for dimension in config.active_dimensions:
            if dimension.name in config.sampled_rates:
                lane = SlowLane(config, dimension, recorder)
                recorder.followers.append(lane)
                self.background.append(lane.run)
        judging = None
        if config.judged_dimensions:
            from monitor.pipeline.judging import Judging

            judging = Judging(config, recorder)
            recorder.followers.append(judging)
            self.background.append(judging.run)
        self.feedback = Feedback(config, recorder, judging)
        recorder.followers.append(self.feedback)
        if config.events.endpoint:
            from monitor.pipeline.events import ResultEvents

            events = ResultEvents(config)
            recorder.listeners.append(events.emit)
            self.background.append(events.run)

    async def start_grpc(self) -> "Server | None":
        if not self.services.config.server.grpc_port:
            return None
        from monitor.sources.grpc import start_grpc

        return await start_grpc(self.services.config, self.services.ingest)
