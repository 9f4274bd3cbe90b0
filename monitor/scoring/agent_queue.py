"""Runs wait here, on disk, for slow work that must not hold up other agents.

That is the scorers which only their agent has, and the redaction of a large run or session.
"""

import asyncio
import threading
import time
from collections import defaultdict, deque
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple

from cachetools import LRUCache

from monitor.config import Config
from monitor.exporters.prometheus.storage import AGENT_QUEUE_LAG, LARGE_RUN_LAG
from monitor.formats.interaction import apply_config
from monitor.formats.outcome import Run, RunOrReason, Unstored
from monitor.health import Health
from monitor.results.privacy import Redacted
from monitor.results.recording import Recorder
from monitor.scoring.inline import InlineScoring
from monitor.scoring.large_runs import are_slow_to_redact
from monitor.scoring.processes import CHUNK_SIZE
from monitor.scoring.raw_files import RUNS, RawFiles, encode_runs, remove_file, runs_in
from monitor.scoring.store_retries import StoreRetries
from scorers import Interaction, Score

FOLDER = "agent-queues"
MOST_AT_A_TIME, MOST_BYTES = 512, 4 * 2**20
PATIENCE_SECONDS = 1
"""How long a source waits for a queue that was empty, so that the results of a quick scorer are
stored before the source lets go of their data."""
QUICK_SECONDS = 0.1
"""A source does not wait for a scorer whose last piece took longer."""
BEHIND_SECONDS = 30
MOST_SESSIONS = 10_000


class Work(NamedTuple):
    run: Run
    own_scores: dict[str, Score]
    """From the scorers that only its agent has."""
    redacted: Redacted | None = None


ScoreRuns = Callable[[Sequence[Run]], list[Work]]
StoreRuns = Callable[[list[Work]], Awaitable[None]]
SetAside = Callable[[Unstored], Awaitable[None]]


class AgentQueues:
    """One queue for each agent that a user's scorer names in `agents`.

    The other agents' large runs and sessions share one more, whose name is None.
    """

    def __init__(
        self,
        config: Config,
        data: Path,
        scoring: InlineScoring,
        recorder: Recorder,
        retries: StoreRetries,
        store: StoreRuns,
        set_aside: SetAside,
        health: Health,
    ) -> None:
        self._config, self._scoring, self._recorder = config, scoring, recorder
        large = data / FOLDER / "large"
        folders = {
            agent: data / FOLDER / blake2b(agent.encode(), digest_size=8).hexdigest()
            for agent in scoring.agents_with_own_scorers
        }
        # What an earlier config queued is still to be stored.
        self._queues = {
            folder: _Queue(
                RawFiles(folder, config.inbox.max_mb * 2**20),
                partial(self._score, with_own_scorers=folder != large),
                recorder,
                retries,
                store,
                set_aside,
            )
            for folder in {large, *folders.values(), *(data / FOLDER).glob("*")}
        }
        self.folders = [queue.files for queue in self._queues.values()]
        self.large = self._queues[large]
        LARGE_RUN_LAG.set_function(self.large.lag_seconds)
        self._of_agent: dict[str | None, _Queue] = {None: self.large}
        for agent, folder in folders.items():
            queue = self._of_agent[agent] = self._queues[folder]
            AGENT_QUEUE_LAG.labels(agent).set_function(queue.lag_seconds)
            health.watch(f"scorers of {agent}", partial(self._behind, agent), is_fatal=False)

    @property
    def is_empty(self) -> bool:
        return not any(queue.lag_seconds() for queue in self._queues.values())

    def divide(
        self, outcomes: list[RunOrReason]
    ) -> tuple[list[RunOrReason], dict[str | None, list[Run]]]:
        """Those that need no queue, and the others by their queue's name. Reads the store."""
        now: list[RunOrReason] = []
        queued: dict[str | None, list[Run]] = defaultdict(list)
        others = []
        for outcome in outcomes:
            if not isinstance(outcome, Run):
                now.append(outcome)
            elif outcome.interaction.agent in self._of_agent:
                queued[outcome.interaction.agent].append(outcome)
            else:
                others.append(outcome)
        store, privacy = self._recorder.store, self._recorder.privacy
        are_slow = are_slow_to_redact(store, privacy, others, self.large.has_session_of)
        for run, is_slow in zip(others, are_slow, strict=True):
            (queued[None] if is_slow else now).append(run)
        return now, queued

    def add(self, agent: str | None, runs: Sequence[Run]) -> bool:
        """Write them down, or return False if the queue is full. Blocks; call `wake` afterwards."""
        return self._of_agent[agent].add(runs)

    async def wake(self, agent: str | None) -> None:
        await self._of_agent[agent].wake(is_patient=agent is not None)

    async def run(self) -> None:
        await asyncio.gather(*(queue.run() for queue in self._queues.values()))

    def _score(self, runs: Sequence[Run], *, with_own_scorers: bool) -> list[Work]:
        interactions = [run.interaction for run in runs]
        for interaction in interactions:
            apply_config(interaction, self._config)
        scores = self._scoring.score_own(interactions) if with_own_scorers else [{} for _ in runs]
        return list(map(Work, runs, scores))

    def _behind(self, agent: str) -> str | None:
        if (lag := self._of_agent[agent].lag_seconds()) < BEHIND_SECONDS:
            return None
        return f"the scorers of {agent} are {lag:.0f} s behind; other agents are not held up"


class _Queue:
    def __init__(
        self,
        files: RawFiles,
        score: ScoreRuns,
        recorder: Recorder,
        retries: StoreRetries,
        store: StoreRuns,
        set_aside: SetAside,
    ) -> None:
        self.files, self._score, self._store, self._set_aside = files, score, store, set_aside
        self._recorder, self._retries = recorder, retries
        self._thread = ThreadPoolExecutor(1, "agent-queue")
        self._added, self._empty = asyncio.Event(), asyncio.Event()
        self._at_a_time, self._is_quick = CHUNK_SIZE, True
        files.remove_drafts()
        self._waiting = deque(files)
        """Oldest first. Listing a long queue's folder for each new file would slow every agent."""
        self.files_added, self.files_finished = len(self._waiting), 0
        self._sessions: LRUCache[int, int] = LRUCache(MOST_SESSIONS)
        """By a session's hash, how many files must be finished before none has a turn of it."""
        self._sessions_lock = threading.Lock()

    def add(self, runs: Sequence[Run]) -> bool:
        if self.files.is_full([file.size for file in self._waiting.copy()]):
            return False
        self._waiting.append(self.files.add(RUNS, encode_runs(runs)))
        self.files_added += 1
        self._note_sessions(runs, self.files_added)
        return True

    def has_session_of(self, turn: Interaction) -> bool:
        """Of the files that an earlier process left, only those being worked on are known."""
        with self._sessions_lock:
            return self._sessions.get(_session_hash(turn), 0) > self.files_finished

    def lag_seconds(self) -> float:
        try:
            return time.time() - self._waiting[0].written
        except IndexError:
            return 0

    async def wake(self, is_patient: bool) -> None:
        was_empty = self._empty.is_set()
        self._empty.clear()
        self._added.set()
        if is_patient and was_empty and self._is_quick:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._empty.wait(), PATIENCE_SECONDS)

    async def run(self) -> None:
        """Until it is cancelled. A file that was begun is scored again after the next start."""
        while True:
            self._added.clear()
            while self._waiting:
                runs, file_count = await self._read_oldest()
                self._note_sessions(runs, self.files_finished + file_count)
                while runs:
                    some, runs = runs[: self._at_a_time], runs[self._at_a_time :]
                    await self._store(await self._redacted(await self._scored(some)))
                for _ in range(file_count):
                    remove_file(self._waiting.popleft().path)
                self.files_finished += file_count
            self._empty.set()
            await self._added.wait()

    def _note_sessions(self, runs: Sequence[Run], until_files: int) -> None:
        with self._sessions_lock:
            for key in {_session_hash(r.interaction) for r in runs if r.interaction.session_id}:
                self._sessions[key] = max(self._sessions.get(key, 0), until_files)

    async def _read_oldest(self) -> tuple[list[Run], int]:
        """The runs of several small files, which an async scorer then awaits together."""
        runs: list[Run] = []
        count = size = 0
        while count < len(self._waiting) and len(runs) < self._at_a_time and size < MOST_BYTES:
            file = self._waiting[count]
            if (more := await asyncio.to_thread(runs_in, file.path)) is None:
                await self._set_aside(Unstored("runs", file.path.read_bytes()))
            runs += more or ()
            count, size = count + 1, size + file.size
        return runs, count

    async def _scored(self, runs: list[Run]) -> list[Work]:
        """Also sizes the next piece, so that a slow scorer's results appear a few at a time."""
        began, loop = time.monotonic(), asyncio.get_running_loop()
        try:
            work = await loop.run_in_executor(self._thread, self._score, runs)
        except Exception:  # the pipeline scores them again, and sets aside those that raise
            return [Work(run, {}) for run in runs]
        seconds = time.monotonic() - began
        self._is_quick = seconds < QUICK_SECONDS
        if seconds < PATIENCE_SECONDS:
            self._at_a_time = min(max(self._at_a_time, 2 * len(runs)), MOST_AT_A_TIME)
        else:  # an async scorer takes as long for one as for a chunk
            self._at_a_time = max(self._at_a_time // 2, CHUNK_SIZE)
        return work

    async def _redacted(self, work: list[Work]) -> list[Work]:
        """Waits for as long as the store, which holds their sessions' turns, is unavailable."""
        redact = partial(self._recorder.redact_ahead, [one.run.interaction for one in work])
        loop = asyncio.get_running_loop()
        try:
            redacted = await self._retries.until_available(
                lambda: loop.run_in_executor(self._thread, redact)
            )
        except Exception:  # the pipeline redacts them again, and sets aside those that raise
            return work
        return [w._replace(redacted=r) for w, r in zip(work, redacted, strict=True)]


def _session_hash(turn: Interaction) -> int:
    """So that no session id is left in memory after `forget`."""
    return hash((turn.agent, turn.session_id))
