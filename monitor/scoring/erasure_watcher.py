"""Removes this process's own copies of what `forget` erased, wherever that command ran."""

import asyncio
import re
import sys
from contextlib import suppress

from cachetools import LRUCache

from monitor.errors import UnavailableError
from monitor.results.recording import Recorder
from monitor.scoring.pipeline import Pipeline
from monitor.scoring.raw_files import remove_erased_runs
from monitor.store import tombstones
from monitor.traces.open_trace import trace_id_of

LOOK_SECONDS = 2


class ErasureWatcher:
    def __init__(self, pipeline: Pipeline, recorder: Recorder) -> None:
        self._pipeline, self._store, self._privacy = pipeline, recorder.store, recorder.privacy
        self._handled = 0.0
        """When the latest erasure that has been followed here was made."""

    async def run(self) -> None:
        while True:
            with suppress(UnavailableError):  # the pipeline and retention report it
                latest = await asyncio.to_thread(self._latest)
                if latest != self._handled:
                    await self._pipeline.on_thread(self._clear_memory)
                    await asyncio.to_thread(self._clear_files)
                    self._handled = latest
            await asyncio.sleep(LOOK_SECONDS)

    def _latest(self) -> float:
        with self._store.read() as conn:
            return tombstones.latest(conn) or 0

    def _clear_memory(self) -> None:
        redactor, key = self._privacy.redactor, self._privacy.key
        with self._store.read() as conn:
            for stream in self._pipeline.streams.copy():
                kept = stream.assembler.abandoned
                trace_ids = {one: trace_id_of(one).hex() for one in kept.trace_ids()}
                erased = set(tombstones.erased_ids(conn, list(trace_ids.values())))
                kept.discard(one for one, trace_id in trace_ids.items() if trace_id in erased)
            known = {(key(one[0]), key(one[1])): one for one in redactor.sessions.known()}
            since = self._handled - tombstones.REUSE_AFTER_SECONDS  # a late turn brings them back
            sessions = tombstones.sessions_erased_since(conn, list(known), since)
        redactor.forget(known[one] for one in sessions)
        empty_module_caches()

    def _clear_files(self) -> None:
        for files in (*self._pipeline.dead_letters.folders, *self._pipeline.agent_queues.folders):
            remove_erased_runs(files, self._store, self._privacy)


def empty_module_caches() -> None:
    """Their keys are pieces of text that name no owner, so every bounded cache is emptied."""
    for name, module in list(sys.modules.items()):
        if name.startswith(("scorers.", "monitor.")):
            for attribute, value in list(vars(module).items()):
                if type(value) is LRUCache:  # replaced, since another thread may be reading it
                    setattr(module, attribute, LRUCache(value.maxsize, value.getsizeof))
                elif hasattr(type(value), "cache_clear") and value.cache_info().maxsize:
                    value.cache_clear()
    re.purge()
