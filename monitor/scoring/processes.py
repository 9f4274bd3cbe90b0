"""Runs one dimension in a process of its own, so that a hang or a crash is only an `error`."""

import asyncio
import inspect
import logging
import multiprocessing
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, Future
from itertools import islice
from pathlib import Path
from typing import Any

from monitor.config import Config
from monitor.errors import InputError
from monitor.user_code import load_object
from scorers import Dimension, Evaluator, Interaction, Score
from scorers.dimension import BuiltinScorer

log = logging.getLogger(__name__)

LOAD_SECONDS = 600  # a model may have to be downloaded
CHUNK_SIZE = 32
"""Interactions sent at once. An async scorer awaits them together."""
CHUNK_SECONDS = 0.1
"""After this, no more of a chunk is begun, so that its timeout is that of one interaction."""
MAX_FAULTS = 3
OPEN_SECONDS = 30
"""After so many hangs or crashes in a row, the circuit breaker is open for this long."""


class ScorerProcess:
    def __init__(self, config: Config, dimension: Dimension) -> None:
        from pebble import ProcessPool

        self.dimension = dimension
        is_bundled = isinstance(dimension.scorer, BuiltinScorer)
        scorer = dimension.scorer if is_bundled else config.dimensions[dimension.name].scorer
        self._source = (scorer, config.folder)
        self._timeout = LOAD_SECONDS if is_bundled else config.scoring.timeout_seconds
        context: Any = multiprocessing.get_context("spawn")
        self._pool = ProcessPool(1, initializer=_prepare_process, context=context)
        self._running: Future[Any] | None = None
        self._is_loaded = self._is_closed = False
        self._faults_in_a_row = 0
        self._open_until = 0.0
        self._one_caller = threading.Lock()

    def score(self, interactions: Sequence[Interaction]) -> list[Score]:
        """Graded scores, in order. Raises CancelledError if `close` cut the work short."""
        if not interactions:
            return []
        with self._one_caller:  # the queues of several agents may share it
            return self._score(interactions)

    def _score(self, interactions: Sequence[Interaction]) -> list[Score]:
        from pebble import ProcessExpired

        waiting, scores = deque(interactions), list[Score]()
        alone_until = 0
        while waiting and time.monotonic() >= self._open_until:
            chunk = list(islice(waiting, 1 if len(scores) < alone_until else CHUNK_SIZE))
            try:
                scored = [self._checked(score) for score in self._score_chunk(chunk)]
            except (TimeoutError, ProcessExpired, OSError) as error:
                self._is_loaded = False
                if len(chunk) > 1:  # any of them may be at fault
                    alone_until = len(scores) + len(chunk)
                    continue
                scored = [self._fault(timed_out=isinstance(error, TimeoutError))]
            for score in scored:
                scores.append(score)
                waiting.popleft()
        paused = Score.error("the scorer keeps hanging or crashing, so it is paused")
        return [self.dimension.grade(score) for score in scores + [paused] * len(waiting)]

    def close(self) -> None:
        self._is_closed = True
        if self._running is not None:
            self._running.cancel()
        self._pool.stop()  # type: ignore[no-untyped-call]
        self._pool.join()

    def _score_chunk(self, chunk: list[Interaction]) -> list[Score | None]:
        if not self._is_loaded:
            self._call(_load, self._source, LOAD_SECONDS)
            self._is_loaded = True
        timeout = self._timeout + 2 * CHUNK_SECONDS  # an async scorer times itself out first
        scores: list[Score | None] = self._call(_score_some, (chunk, self._timeout), timeout)
        return scores

    def _call(
        self, function: Callable[..., Any], arguments: tuple[Any, ...], timeout: float
    ) -> Any:
        try:
            running: Future[Any] = self._pool.schedule(function, list(arguments), timeout=timeout)
            self._running = running
            if self._is_closed:
                running.cancel()
            return running.result()
        except (CancelledError, RuntimeError):
            if self._is_closed:
                raise CancelledError from None
            raise

    def _checked(self, score: Score | None) -> Score:
        if score is None:
            return self._fault(timed_out=True)
        self._faults_in_a_row = 0
        return score

    def _fault(self, timed_out: bool) -> Score:
        what = f"took more than {self._timeout:g} s" if timed_out else "ended its process"
        log.warning("the scorer of %s %s", self.dimension.name, what)
        self._faults_in_a_row += 1
        if self._faults_in_a_row >= MAX_FAULTS:
            self._open_until = time.monotonic() + OPEN_SECONDS
        return Score.error(f"the scorer {what}")


# The rest runs in the scorer's process.
_evaluator: Evaluator
_runner: asyncio.Runner


def _prepare_process() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the service decides when this ends
    threading.Thread(target=_end_with_parent, daemon=True).start()
    multiprocessing.current_process().daemon = False  # or a scorer could start no process
    os.nice(5)


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(0)


def _load(scorer: Any, folder: Path) -> None:
    """`scorer` is a bundled one, or the reference to a user's."""
    global _evaluator, _runner
    try:
        loaded = load_object(scorer, folder) if isinstance(scorer, str) else scorer
    except InputError as error:  # its file has changed since the service started
        raise ChildProcessError(str(error)) from None
    _evaluator, _runner = Evaluator([Dimension("own", loaded, fingerprint="-")]), asyncio.Runner()


def _score_some(chunk: list[Interaction], timeout: float) -> list[Score | None]:
    """The scores of the first few, or None for one that timed out."""

    async def score(interaction: Interaction) -> Score | None:
        try:
            async with asyncio.timeout(timeout):
                return (await _evaluator.aevaluate(interaction)).scores["own"]
        except TimeoutError:
            return None

    async def score_all() -> list[Score | None]:
        if inspect.iscoroutinefunction(_evaluator.dimensions[0].scorer):
            return await asyncio.gather(*map(score, chunk))
        deadline = time.monotonic() + CHUNK_SECONDS
        return [await score(one) for one in chunk if one is chunk[0] or time.monotonic() < deadline]

    return _runner.run(score_all())
