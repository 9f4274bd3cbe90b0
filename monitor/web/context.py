"""The parts of the running service that requests use."""

from dataclasses import dataclass

from monitor.config import Config
from monitor.health import Health
from monitor.ingest.admission import Ingest
from monitor.results.recording import Recorder
from monitor.scoring.pipeline import Pipeline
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
