"""The inside of a side process: scores the interactions that it is sent, on one dimension."""

import asyncio
import contextlib
import inspect
import multiprocessing
import os
import signal
import threading
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from monitor.user_code import load_object
from scorers import Dimension, Evaluator, Interaction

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
