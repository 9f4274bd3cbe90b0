"""Runs a slow dimension on its own sample, beside the pipeline, and adds its scores late."""

import asyncio
from collections import deque
from collections.abc import Sequence

from monitor.config import Config
from monitor.errors import UnavailableError
from monitor.exporters.prometheus.service import SLOW_DROPPED
from monitor.results.recording import Recorder, Transaction
from monitor.scoring.processes import SideProcess
from monitor.scoring.sampling import position
from monitor.store.results import Stored
from scorers import Dimension, Interaction, Result

MAX_WAITING = 1000
AT_A_TIME = 16
IDLE_SECONDS = 0.5


class SlowLane:
    """Its queue holds raw text, so it is in memory only; a restart just thins the sample."""

    def __init__(self, config: Config, dimension: Dimension, recorder: Recorder) -> None:
        self._dimension, self._recorder = dimension, recorder
        self._rate = config.sampled_rates[dimension.name]
        self._side = SideProcess(config, dimension)
        self._chosen: dict[str, Interaction] = {}
        self._waiting: deque[Interaction] = deque()
        self._dropped = SLOW_DROPPED.labels(dimension.name)

    def needs_text(self, result: Result) -> bool:
        is_sampled = position(result.id.encode(), self._dimension.name) < self._rate
        if is_sampled and self._dimension.applies_to(result.interaction.agent):
            self._chosen[self._recorder.privacy.key(result.id)] = result.interaction
            if len(self._chosen) > 10 * MAX_WAITING:  # replays, which never come to `stored`
                del self._chosen[next(iter(self._chosen))]
        return False

    def stored(self, transaction: Transaction, new: Sequence[Stored]) -> None:
        transaction.after_commit.append(lambda: self._queue(new))

    async def run(self) -> None:
        try:
            while True:
                if self._waiting:
                    await asyncio.to_thread(self._score_some)
                else:
                    await asyncio.sleep(IDLE_SECONDS)
        finally:
            self._side.close()

    def _queue(self, new: Sequence[Stored]) -> None:
        for entry in new:
            if raw := self._chosen.pop(entry.result.id, None):
                if len(self._waiting) < MAX_WAITING:
                    self._waiting.append(raw)
                else:
                    self._dropped.inc()

    def _score_some(self) -> None:
        batch = [self._waiting.popleft() for _ in range(min(AT_A_TIME, len(self._waiting)))]
        redacted = [
            self._recorder.privacy.redacted(raw, {self._dimension.name: score})
            for raw, score in zip(batch, self._side.score(batch), strict=True)
        ]
        try:
            with self._recorder.transaction() as transaction:
                for interaction, scores in redacted:
                    failed = scores[self._dimension.name].passed is False
                    transaction.add_late(
                        interaction.id, scores, text=interaction if failed else None
                    )
        except UnavailableError:
            self._dropped.inc(len(batch))
