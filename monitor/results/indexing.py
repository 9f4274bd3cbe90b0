"""Keeps the search index up to date, and gives an earlier release's cases their causes."""

import asyncio

from monitor.cases.harvest import group_older_cases
from monitor.errors import UnavailableError
from monitor.health import Health
from monitor.store import Store, search

REST_SECONDS = 2


async def keep_indexed(store: Store, health: Health) -> None:
    is_grouped = False
    while True:
        try:
            if not is_grouped:
                await asyncio.to_thread(group_older_cases, store)
                is_grouped = True
            while await asyncio.to_thread(search.index_some, store):
                pass
        except UnavailableError as error:
            health.failing("search index", str(error))
        else:
            health.working("search index")
        await asyncio.sleep(REST_SECONDS)
