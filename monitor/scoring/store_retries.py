"""Waits out an outage of the store, and reports it for as long as anything waits."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar

from monitor.errors import UnavailableError
from monitor.health import Health

RETRY_SECONDS = 1

T = TypeVar("T")


class StoreRetries:
    def __init__(self, health: Health) -> None:
        self._health, self._waiting = health, 0

    async def until_available(self, attempt: Callable[[], Awaitable[T]]) -> T:
        has_failed = False
        try:
            while True:
                try:
                    return await attempt()
                except UnavailableError as error:
                    self._waiting += not has_failed
                    has_failed = True
                    self._health.failing("store", str(error))
                    await asyncio.sleep(RETRY_SECONDS)
        finally:
            self._waiting -= has_failed
            if has_failed and not self._waiting:
                self._health.working("store")
