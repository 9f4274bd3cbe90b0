"""The demo from start to end: a good release, a bad one, and what the monitor made of them."""

import asyncio
import shutil
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path

from monitor.demo.agent import Bad, Good
from monitor.demo.traffic import HISTORY_MINUTES, Release
from monitor.errors import InputError
from monitor.service.data_folder import DEMO_MARK, claim
from monitor.web.context import Services

NOTICE = "This is the demo: its agent and all of its traffic are simulated."


def clear_folder(data: Path) -> None:
    """Each demo starts afresh, and only in a folder that holds nothing else."""
    if data.is_dir() and any(data.iterdir()) and not (data / DEMO_MARK).exists():
        raise InputError(f"{data} holds data that is not the demo's: give the demo another --data")
    with claim(data):
        for path in data.glob("store.db*"):
            path.unlink()
        shutil.rmtree(data / "inbox", ignore_errors=True)
        (data / DEMO_MARK).touch(mode=0o600)


async def play(
    say: Callable[[str], None],
    report: Callable[[Services, str], None],
    services: Services,
    url: str,
) -> None:
    secret = services.config.auth.ingest_token
    token = None if secret is None else secret.get_secret_value()
    say(f"{NOTICE}\nVersion v1 of a support agent has run for {HISTORY_MINUTES // 60} hours…")
    async with _deployed(Release(Good, "v1", url, token)) as good:
        await asyncio.to_thread(good.serve_history)
        await _serve_customers(good, count=40, per_second=8)
    say("Version v2 is released…")
    async with _deployed(Release(Bad, "v2", url, token)) as bad:
        await _serve_customers(bad, count=100, per_second=8)
        await asyncio.to_thread(report, services, url)
        await _serve_customers(bad, count=10**9, per_second=3)


@asynccontextmanager
async def _deployed(release: Release) -> AsyncIterator[Release]:
    try:
        yield release
    finally:
        await asyncio.to_thread(release.retire)


async def _serve_customers(release: Release, count: int, per_second: float) -> None:
    for _ in range(count):
        release.serve_customer()
        await asyncio.sleep(1 / per_second)
