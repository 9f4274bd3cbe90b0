"""Runs one dimension in a process of its own, so that a hang or a crash is only an `error`."""

import asyncio
import contextlib
import inspect
import logging
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Sequence
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any

from monitor.config import Config
from monitor.user_code import load_object
from scorers import Dimension, Evaluator, Interaction, Score
from scorers.dimension import BuiltinScorer

log = logging.getLogger(__name__)

LOAD_SECONDS = 600  # a model may have to be downloaded
FAULTS_BEFORE_REST = 3
REST_SECONDS = 30


class SideProcess:
    def __init__(self, config: Config, dimension: Dimension) -> None:
        self.dimension = dimension
        is_bundled = isinstance(dimension.scorer, BuiltinScorer)
        scorer = dimension.scorer if is_bundled else config.dimensions[dimension.name].scorer
        self._timeout = LOAD_SECONDS if is_bundled else config.scoring.timeout_seconds
        self._arguments = (scorer, config.folder, self._timeout)
        self._running: tuple[BaseProcess, Connection] | None = None
        self._is_async = self._closed = False
        self._faults_in_a_row = 0
        self._resting_until = 0.0

    def score(self, interactions: Sequence[Interaction]) -> list[Score]:
        """Graded scores, in order. Raises InterruptedError if `close` cut the work short."""
        waiting = dict(enumerate(interactions))
        scores: dict[int, Score] = {}
        together = True
        while waiting and time.monotonic() >= self._resting_until:
            try:
                self._exchange(waiting, scores, together)
            except (TimeoutError, EOFError, OSError) as error:
                self._stop()
                if self._closed:
                    raise InterruptedError from None
                if together and self._is_async:
                    together = False  # any of them may be at fault: try them one at a time
                    continue
                index = next(iter(waiting))
                del waiting[index]
                scores[index] = self._fault(timed_out=isinstance(error, TimeoutError))
        resting = Score.error("the scorer keeps hanging or crashing, so it is paused")
        return [self.dimension.grade(scores.get(i, resting)) for i in range(len(interactions))]

    def close(self) -> None:
        self._closed = True
        if running := self._running:
            running[0].kill()

    def _exchange(
        self, waiting: dict[int, Interaction], scores: dict[int, Score], together: bool
    ) -> None:
        pipe = self._pipe()
        pipe.send((waiting, together and self._is_async))
        while waiting:
            if not pipe.poll(self._timeout + self._is_async):  # an async one times itself out
                raise TimeoutError
            index, score = pipe.recv()
            del waiting[index]
            if score is not None:
                self._faults_in_a_row = 0
            scores[index] = score or self._fault(timed_out=True)
            if time.monotonic() < self._resting_until:
                return self._stop()
        return None

    def _pipe(self) -> Connection:
        if self._running is None:
            context = multiprocessing.get_context("spawn")
            ours, theirs = context.Pipe()
            process = context.Process(target=serve, args=(theirs, *self._arguments))
            process.start()
            theirs.close()
            self._running = process, ours
            if self._closed:
                raise EOFError
            if not ours.poll(LOAD_SECONDS):
                raise TimeoutError
            self._is_async = ours.recv()
        return self._running[1]

    def _stop(self) -> None:
        if self._running is not None:
            process, pipe = self._running
            self._running = None
            process.kill()
            process.join()
            pipe.close()

    def _fault(self, timed_out: bool) -> Score:
        what = f"took more than {self._timeout:g} s" if timed_out else "ended its process"
        log.warning("the scorer of %s %s", self.dimension.name, what)
        self._faults_in_a_row += 1
        if self._faults_in_a_row >= FAULTS_BEFORE_REST:
            self._resting_until = time.monotonic() + REST_SECONDS
        return Score.error(f"the scorer {what}")


AWAITED_AT_ONCE = 32


def serve(pipe: Connection, scorer: Any, folder: Path, timeout: float) -> None:
    """`scorer` is a bundled one, or the reference to a user's."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the service decides when this ends
    threading.Thread(target=_end_with_parent, daemon=True).start()
    os.nice(5)
    if isinstance(scorer, str):
        scorer = load_object(scorer, folder)
    evaluator = Evaluator([Dimension("side", scorer, fingerprint="-")])
    pipe.send(inspect.iscoroutinefunction(scorer))
    with asyncio.Runner() as runner, contextlib.suppress(EOFError, BrokenPipeError):
        while True:
            interactions, together = pipe.recv()
            runner.run(_score_all(pipe, evaluator, interactions, together, timeout))


async def _score_all(
    pipe: Connection,
    evaluator: Evaluator,
    interactions: dict[int, Interaction],
    together: bool,
    timeout: float,
) -> None:
    waiting = iter(interactions.items())

    async def work() -> None:
        for index, interaction in waiting:
            try:
                async with asyncio.timeout(timeout):
                    score = (await evaluator.aevaluate(interaction)).scores["side"]
            except TimeoutError:
                score = None
            pipe.send((index, score))

    await asyncio.gather(*(work() for _ in range(AWAITED_AT_ONCE if together else 1)))


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(0)
