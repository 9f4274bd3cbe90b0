"""Applies retention, for as long as the service runs."""

import asyncio

from monitor.config.sections import RetentionConfig
from monitor.errors import UnavailableError
from monitor.health import Health
from monitor.store import Store, retention


async def keep_within_limits(store: Store, config: RetentionConfig, health: Health) -> None:
    while True:
        await asyncio.sleep(5 if store.is_sqlite else 30)  # PostgreSQL has to count its rows
        steps = retention.apply(store, config)
        try:
            while await asyncio.to_thread(next, steps, False):
                pass
        except UnavailableError as error:
            health.failing("store", str(error))
        else:
            health.working("store")
