"""Watches for drops inside `serve`, and keeps their gauges current."""

import asyncio
import logging
import time

from monitor.alerts.watch import Watch
from monitor.config import Config
from monitor.errors import UnavailableError
from monitor.logs import is_news
from monitor.metrics.alerts import DROPS, LAST_LOOK, ShownDrop
from monitor.store import Store
from monitor.store.alerts import Alert

log = logging.getLogger(__name__)

PAUSE_SECONDS = 3


class DropWatcher:
    def __init__(self, config: Config, store: Store) -> None:
        self._watch = Watch(store)
        self._max_agents = config.metrics.max_agents
        self._pages = config.server.public_url or f"http://localhost:{config.server.port}"

    async def run(self) -> None:
        """Until cancelled. While the store is away, the gauges keep their last values."""
        LAST_LOOK.set_to_current_time()
        while True:
            try:
                await asyncio.to_thread(self._look)
            except UnavailableError as error:
                if is_news("drops"):
                    log.warning("cannot check for drops: %s", error)
            await asyncio.sleep(PAUSE_SECONDS)

    def _look(self) -> None:
        now = time.time()
        standing = {(a.agent, a.dimension): self._shown(a) for a in reversed(self._watch.look(now))}
        DROPS.show(standing, (series[:2] for series in self._watch.known), self._max_agents)
        LAST_LOOK.set(now)

    def _shown(self, alert: Alert) -> ShownDrop:
        figures = (alert.baseline, alert.mean, alert.scored, alert.began)
        url = f"{self._pages.rstrip('/')}/alerts/{alert.id}"
        return ShownDrop(*figures, alert.version or "", alert.model or "", url)
