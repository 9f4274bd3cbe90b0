"""Runs wait here, on disk, for the scorers that only their agent has, and no other agent waits."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from hashlib import blake2b
from pathlib import Path

from monitor.config import Config
from monitor.exporters.prometheus.storage import AGENT_QUEUE_LAG
from monitor.formats.interaction import apply_config
from monitor.formats.outcome import Run, RunOrReason
from monitor.health import Health
from monitor.scoring.inline import InlineScoring
from monitor.scoring.processes import CHUNK_SIZE
from monitor.scoring.raw_files import RawFiles, decode_runs, encode_runs
from scorers import Score

FOLDER = "agent-queues"
MOST_AT_A_TIME = 512
PATIENCE_SECONDS = 1
"""How long a source waits for a queue that was empty, so that the results of a quick scorer are
stored before the source lets go of their data."""
BEHIND_SECONDS = 30

OwnScores = list[dict[str, Score]]
StoreRuns = Callable[[Sequence[Run], OwnScores], Awaitable[None]]


class AgentQueues:
    """One queue for each agent that a user's scorer names in `agents`."""

    def __init__(
        self, config: Config, data: Path, scoring: InlineScoring, store: StoreRuns, health: Health
    ) -> None:
        self._config, self._scoring = config, scoring
        folders = {
            agent: data / FOLDER / blake2b(agent.encode(), digest_size=8).hexdigest()
            for agent in scoring.agents_with_own_scorers
        }
        # What an earlier config queued is still to be stored.
        self._queues = {
            folder: _Queue(RawFiles(folder, config.inbox.max_mb * 2**20), self._score, store)
            for folder in {*folders.values(), *(data / FOLDER).glob("*")}
        }
        self._of_agent = {agent: self._queues[folder] for agent, folder in folders.items()}
        for agent, queue in self._of_agent.items():
            AGENT_QUEUE_LAG.labels(agent).set_function(queue.lag_seconds)
            health.watch(f"scorers of {agent}", partial(self._behind, agent), is_fatal=False)

    def divide(self, outcomes: list[RunOrReason]) -> tuple[list[RunOrReason], dict[str, list[Run]]]:
        """Those that need no queue, and the others by their agent."""
        now, queued = [], defaultdict(list)
        for outcome in outcomes:
            if isinstance(outcome, Run) and outcome.interaction.agent in self._of_agent:
                queued[outcome.interaction.agent].append(outcome)
            else:
                now.append(outcome)
        return now, queued

    def add(self, agent: str, runs: Sequence[Run]) -> bool:
        """Write them down, or return False if the queue is full. Blocks; call `wake` afterwards."""
        files = self._of_agent[agent].files
        if files.is_full():
            return False
        files.add(".runs", encode_runs(runs))
        return True

    async def wake(self, agent: str) -> None:
        await self._of_agent[agent].wake()

    async def run(self) -> None:
        await asyncio.gather(*(queue.run() for queue in self._queues.values()))

    def _score(self, runs: Sequence[Run]) -> OwnScores:
        for run in runs:
            apply_config(run.interaction, self._config)
        return self._scoring.score_own([run.interaction for run in runs])

    def _behind(self, agent: str) -> str | None:
        if (lag := self._of_agent[agent].lag_seconds()) < BEHIND_SECONDS:
            return None
        return f"the scorers of {agent} are {lag:.0f} s behind; other agents are not held up"


class _Queue:
    def __init__(
        self, files: RawFiles, score: Callable[[Sequence[Run]], OwnScores], store: StoreRuns
    ) -> None:
        self.files, self._score, self._store = files, score, store
        self._thread = ThreadPoolExecutor(1, "agent-queue")
        self._added, self._empty = asyncio.Event(), asyncio.Event()
        self._oldest: float | None = None
        self._at_a_time = CHUNK_SIZE
        files.remove_drafts()

    def lag_seconds(self) -> float:
        return 0 if (oldest := self._oldest) is None else time.time() - oldest

    async def wake(self) -> None:
        was_empty = self._empty.is_set()
        self._empty.clear()
        self._added.set()
        if was_empty:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._empty.wait(), PATIENCE_SECONDS)

    async def run(self) -> None:
        """Until it is cancelled. A file that was begun is scored again after the next start."""
        while True:
            self._added.clear()
            for file in await asyncio.to_thread(list, self.files):
                self._oldest = file.written
                runs = decode_runs(await asyncio.to_thread(file.path.read_bytes))
                while runs:
                    some, runs = runs[: self._at_a_time], runs[self._at_a_time :]
                    await self._store(some, await self._timed_scores(some))
                file.path.unlink()
            if not self._added.is_set():
                self._oldest = None
                self._empty.set()
                await self._added.wait()

    async def _timed_scores(self, runs: list[Run]) -> OwnScores:
        """Also sizes the next piece, so that a slow scorer's results appear a few at a time."""
        began = time.monotonic()
        scores = await asyncio.get_running_loop().run_in_executor(self._thread, self._score, runs)
        if time.monotonic() - began < PATIENCE_SECONDS:
            self._at_a_time = min(max(self._at_a_time, 2 * len(runs)), MOST_AT_A_TIME)
        else:  # an async scorer takes as long for one as for a chunk
            self._at_a_time = max(self._at_a_time // 2, CHUNK_SIZE)
        return scores
