"""The parts of the running service that requests use."""

from dataclasses import dataclass

from monitor.config import Config
from monitor.health import Health
from monitor.pipeline.core import Pipeline
from monitor.pipeline.recorder import Recorder
from monitor.sources.ingest import Ingest
from monitor.store import Store


@dataclass(frozen=True)
class Services:
    config: Config
    store: Store
    health: Health
    recorder: Recorder
    pipeline: Pipeline
    ingest: Ingest
    notice: str | None = None
    """Shown on every page, as the demo does to say that its traffic is simulated."""
