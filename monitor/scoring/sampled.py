"""Runs a dimension that has its own `rate` on that share of the results, beside the pipeline."""

import asyncio
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from monitor.config import Config
from monitor.errors import UnavailableError
from monitor.exporters.prometheus.service import SLOW_DROPPED
from monitor.results.recording import Recorder, Selection, Transaction
from monitor.scoring.deferred import LEASE_SECONDS, DeferredQueue, LeasedJob
from monitor.scoring.processes import ScorerProcess
from monitor.scoring.sampling import position
from monitor.store import deferred
from monitor.store.results import Stored
from scorers import Dimension, Result, Score

MAX_BACKLOG = 10_000
AT_A_TIME = 16
IDLE_SECONDS = 0.5


class SampledScorer:
    """It reads the stored, redacted text, so that its queue survives a restart."""

    def __init__(self, config: Config, dimension: Dimension, recorder: Recorder) -> None:
        self._dimension, self._recorder = dimension, recorder
        self._rate = config.sampled_rates[dimension.name]
        self._process = ScorerProcess(config, dimension)
        self._queue = DeferredQueue(f"scorer:{dimension.name}", MAX_BACKLOG, deferred.KEPT_SECONDS)
        self._dropped = SLOW_DROPPED.labels(dimension.name)

    def select(self, raw: Sequence[Result]) -> list[Selection | None]:
        return list(map(self._selection, raw))

    def enqueue(
        self, transaction: Transaction, new: Sequence[tuple[Stored, Selection | None]]
    ) -> None:
        self._queue.enqueue(transaction, new, time.time())

    async def run(self) -> None:
        """Until it is cancelled. What it had claimed by then is scored after the next start."""
        try:
            while True:
                with suppress(UnavailableError):  # the pipeline reports it; the leases run out
                    if claims := await asyncio.to_thread(self._claim, [], AT_A_TIME):
                        await asyncio.to_thread(self._complete, claims, await self._score(claims))
                        continue
                await asyncio.sleep(IDLE_SECONDS)
        finally:
            self._process.close()

    def _selection(self, result: Result) -> Selection | None:
        draw = position(result.id.encode(), self._dimension.name)
        is_chosen = draw < self._rate and self._dimension.applies_to(result.interaction.agent)
        return Selection(priority=draw) if is_chosen else None

    async def _score(self, claims: list[LeasedJob]) -> list[Score]:
        interactions = [claim.result.interaction for claim in claims]
        scoring = asyncio.get_running_loop().run_in_executor(
            None, self._process.score, interactions
        )
        try:
            while not (await asyncio.wait([scoring], timeout=LEASE_SECONDS / 4))[0]:
                with suppress(UnavailableError):
                    await asyncio.to_thread(self._claim, claims, 0)
            return scoring.result()
        finally:
            scoring.cancel()

    def _claim(self, held: list[LeasedJob], count: int) -> list[LeasedJob]:
        """Renew the leases of those held, and take up to `count` more."""
        with self._recorder.store.read() as conn:
            if deferred.is_empty(conn, self._queue.name):
                return []
        with self._recorder.transaction() as transaction:
            conn, now = transaction.conn, time.time()
            _, dropped = self._queue.maintain(conn, [claim.job for claim in held], now)
            claims, gone = self._queue.claim(conn, "uniform", count, now)
            transaction.after_commit.append(partial(self._dropped.inc, dropped.total() + gone))
        return claims

    def _complete(self, claims: list[LeasedJob], scores: list[Score]) -> None:
        redactor, name = self._recorder.privacy.redactor, self._dimension.name
        done = {
            job: {name: redactor.start(already_redacted=result.interaction).score(score)}
            for (job, result), score in zip(claims, scores, strict=True)
        }
        with self._recorder.transaction() as transaction:
            self._queue.complete(transaction, done)
