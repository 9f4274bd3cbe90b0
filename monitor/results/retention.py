"""Applies retention for as long as the service runs, and says what went early."""

import asyncio
import logging
import time
from collections import Counter
from collections.abc import Iterator

from monitor.config.sections import RetentionConfig
from monitor.errors import UnavailableError
from monitor.exporters.prometheus.storage import DROPPED_EARLY
from monitor.health import Health
from monitor.store import Store, retention
from monitor.store.size_limit import Dropped

log = logging.getLogger(__name__)

REST_FACTOR = 10
"""A pass may have measured every row, so the next waits this many times as long as it took."""
LONGEST_REST_SECONDS = 600
EMPTY_LOG_SECONDS = 60


async def keep_within_limits(store: Store, config: RetentionConfig, health: Health) -> None:
    rest = empty_log_at = 0.0
    while True:
        await asyncio.sleep(max(5 if store.is_sqlite else 30, min(rest, LONGEST_REST_SECONDS)))
        began, dropped = time.monotonic(), Counter[tuple[str, str]]()
        steps = retention.apply(store, config)
        try:
            while await asyncio.to_thread(_step, steps, dropped):
                pass
            if began >= empty_log_at:
                await asyncio.to_thread(store.empty_log)
                empty_log_at = began + EMPTY_LOG_SECONDS
        except UnavailableError as error:
            health.failing("retention", str(error))
            rest = 0
        else:
            health.working("retention")
            rest = REST_FACTOR * (time.monotonic() - began)
        for (agent, kind), count in dropped.items():
            DROPPED_EARLY.labels(kind).inc(count)
            log.warning(
                "the store passed retention.max_mb (%g): dropped the oldest %d %s of %r",
                config.max_mb, count, kind, agent,
            )  # fmt: skip


def _step(steps: Iterator[Dropped | None], dropped: Counter[tuple[str, str]]) -> bool:
    """False when the pass is over."""
    for step in steps:
        if step is not None:
            dropped[step.agent, step.kind] += step.rows
        return True
    return False
