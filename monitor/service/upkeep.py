"""Applies retention, for as long as the service runs."""

import asyncio
import contextlib

from monitor.config.service import RetentionConfig
from monitor.errors import UnavailableError
from monitor.store import Store, retention


async def keep_within_limits(store: Store, config: RetentionConfig) -> None:
    while True:
        await asyncio.sleep(5 if store.is_sqlite else 30)  # PostgreSQL has to count its rows
        with contextlib.suppress(UnavailableError):  # the pipeline reports outages
            steps = retention.apply(store, config)
            while await asyncio.to_thread(next, steps, False):
                pass
