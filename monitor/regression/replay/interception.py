"""Finds the turn that a tool call in this process belongs to.

Tools are intercepted for good, since an agent that outlives its time limit goes on calling them.
Outside a replayed turn they run as ever, except on the threads that it may have left work with.
There a call could be the test's or a real one, so it is refused: either guess would do harm.
"""

import logging
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import Context, ContextVar, copy_context
from functools import cache, partial
from typing import Any
from weakref import WeakKeyDictionary

from monitor.regression.replay.recording import Replay, ReplayError

log = logging.getLogger(__name__)

_current: ContextVar[Replay | None] = ContextVar("replay")
_in_progress: list[Replay] = []
_started_in: WeakKeyDictionary[threading.Thread, Replay | None] = WeakKeyDictionary()
_outlived: WeakKeyDictionary[threading.Thread, Replay] = WeakKeyDictionary()


@contextmanager
def replaying(replay: Replay | None) -> Iterator[None]:
    """Intercepted tools answer from `replay` meanwhile; with None they run."""
    token = _current.set(replay)
    if replay is not None:
        _follow_into_threads()
        _in_progress.append(replay)
    else:
        _outlived.clear()
    try:
        yield
    finally:
        _current.reset(token)
        if replay is not None:
            callers = threading.main_thread(), threading.current_thread()
            _outlived.update({t: replay for t in threading.enumerate() if t not in callers})
            _in_progress.remove(replay)


def replay_for(tool: str, *, is_agent: bool = False) -> Replay | None:
    """The recording that answers this tool now, or None if the real one is to run."""
    try:
        replay = _current.get()
    except LookupError:
        replay = _turn_of_thread(tool)
    if replay is not None and is_agent:
        replay.live.add(tool)  # it is part of what is tested, and its own tools are replayed
    if replay is None or tool in replay.live:
        return None
    if not _in_progress:
        fault = (
            f"{tool} was not run: it was called after a replayed test, on a thread or task that "
            "may still be doing that test's work. Make real calls from a new one, or run the "
            "replayed tests in a process of their own"
        )
        log.warning("%s", fault)  # frameworks and workers often swallow a tool's exception
        raise ReplayError(fault)
    return replay


def _turn_of_thread(tool: str) -> Replay | None:
    """For a thread that the agent started, which has no context. It may serve later turns too."""
    starter, candidates = _started_in.get(threading.current_thread()), list(_in_progress)
    if starter in candidates or not candidates:
        return _last_turn_of_thread()
    if len(candidates) == 1:
        return candidates[0]
    fault = f"{tool} was called on a thread that belongs to no case: give --parallel 1"
    for replay in candidates:
        replay.faults.append(fault)
    raise ReplayError(fault)


def _last_turn_of_thread() -> Replay | None:
    thread = threading.current_thread()
    return _started_in.get(thread) or _outlived.get(thread)


def _as_real_work(work: Callable[[], Any]) -> Any:
    """A pool's thread that takes this up has finished whatever a turn gave it."""
    thread = threading.current_thread()
    _started_in.pop(thread, None)
    _outlived.pop(thread, None)
    return work()


@cache
def _follow_into_threads() -> None:
    """Threads are the usual way to run a model's parallel calls, and they drop the context."""
    submit, start = ThreadPoolExecutor.submit, threading.Thread.start

    def submit_in_context(pool: Any, work: Callable[..., Any], /, *args: Any, **named: Any) -> Any:
        job = partial(work, *args, **named)
        if _current in copy_context():
            # The work belongs to this turn, and the pool's threads do not.
            return Context().run(submit, pool, partial(copy_context().run, job))
        if _in_progress or _last_turn_of_thread():
            return submit(pool, job)
        return submit(pool, _as_real_work, job)

    def start_in_turn(thread: threading.Thread) -> None:
        _started_in[thread] = _current.get(_started_in.get(threading.current_thread()))
        start(thread)

    ThreadPoolExecutor.submit = submit_in_context  # type: ignore[method-assign]
    threading.Thread.start = start_in_turn  # type: ignore[method-assign,assignment]
