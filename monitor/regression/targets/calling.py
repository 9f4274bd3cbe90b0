"""Calls an agent's code where it cannot stop the runner's clock, however it hangs."""

import asyncio
import contextvars
import inspect
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from typing import Any

from monitor.regression.targets.base import AgentError

_STUCK_AFTER_SECONDS = 1


class _AgentLoop:
    """One event loop for all async agents, since their clients stay bound to the first they use."""

    def __init__(self) -> None:
        self._loop: asyncio.AbstractEventLoop | None = None

    async def run(self, pending: Awaitable[Any]) -> Any:
        if (loop := self._loop) is None:
            loop = self._loop = asyncio.new_event_loop()
            threading.Thread(target=loop.run_forever, name="agent-loop", daemon=True).start()
        try:
            return await asyncio.wrap_future(
                asyncio.run_coroutine_threadsafe(_guard(pending), loop)
            )
        except asyncio.CancelledError:
            await self._leave_if_stuck(loop)
            raise

    async def _leave_if_stuck(self, loop: asyncio.AbstractEventLoop) -> None:
        """Blocking code has taken the loop, and would time out every later case too."""
        alive: Future[None] = Future()
        loop.call_soon_threadsafe(alive.set_result, None)
        await asyncio.wait([asyncio.wrap_future(alive)], timeout=_STUCK_AFTER_SECONDS)
        if not alive.done() and self._loop is loop:
            self._loop = None


_agent_loop = _AgentLoop()


async def call(function: Callable[[Any], Any], argument: Any) -> Any:
    """The result of a sync or async function. Whatever it raises becomes an AgentError."""
    if inspect.iscoroutinefunction(function):
        return await _agent_loop.run(_apply(function, argument))
    result = await _in_thread(function, argument)
    return await _agent_loop.run(result) if inspect.isawaitable(result) else result


def _in_thread(function: Callable[[Any], Any], argument: Any) -> Awaitable[Any]:
    """A daemon thread each time: a pool would fill up with hung calls, and be joined at exit."""
    future: Future[Any] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(function(argument))
        except BaseException as error:
            future.set_exception(_raised(error))

    context = contextvars.copy_context()
    threading.Thread(target=context.run, args=[run], name="agent", daemon=True).start()
    return asyncio.wrap_future(future)


async def _apply(function: Callable[[Any], Any], argument: Any) -> Any:
    return await function(argument)


async def _guard(pending: Awaitable[Any]) -> Any:
    try:
        return await pending
    except GeneratorExit:
        raise
    except BaseException as error:  # SystemExit too, which would end the loop
        raise _raised(error) from None


def _raised(error: BaseException) -> AgentError:
    return AgentError(f"the agent raised {type(error).__name__}: {error}".removesuffix(": "))
