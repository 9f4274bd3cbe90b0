"""An agent that is a Python function, called where a hang cannot stop the runner's clock."""

import asyncio
import contextvars
import inspect
import json
import threading
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from concurrent.futures import Future
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

import msgspec

from monitor.config.sections import AssemblyConfig
from monitor.errors import InputError
from monitor.regression.evalsets.fields import Fields
from monitor.regression.evalsets.model import EvalCase, Turn
from monitor.regression.evalsets.recorded import tool_calls
from monitor.regression.targets import telemetry
from monitor.regression.targets.base import AgentError, Reply, Target, conversation
from monitor.user_code import load_object
from scorers import Message
from scorers.jsontext import as_text, loads, whole_characters

_SHAPE = 'a string or {"output", "tool_calls", "context"}'


class PythonTarget(Target):
    def __init__(self, agent: str | Callable[..., Any], assembly: AssemblyConfig) -> None:
        self._function = agent if callable(agent) else load_object(agent, Path())
        self._assembly = assembly
        self.name = getattr(agent, "__name__", "function") if callable(agent) else agent

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        with telemetry.diverted():
            yield

    async def ask(self, case: EvalCase, history: list[Message], turn: Turn) -> Reply:
        with telemetry.Capture() as capture:
            returned = await call(self._function, conversation(history, turn.input))
        reply = _reply(returned)
        if capture.spans:
            from monitor.regression.targets.spans import add_what_spans_show

            add_what_spans_show(reply, turn.input, capture, self._assembly)
        return reply


def _reply(returned: Any) -> Reply:
    if returned is None or isinstance(returned, str):
        return Reply(returned and whole_characters(returned))
    if not isinstance(returned, Mapping) or "output" not in returned:
        found = "no `output`" if isinstance(returned, Mapping) else f"a {type(returned).__name__}"
        raise AgentError(f"the agent returned {found}; it must return {_SHAPE}")
    try:
        fields = Fields(_as_json(returned), "it")
        output, context = fields.values.get("output"), fields.values.get("context", [])
        error = fields.values.get("error")
        return Reply(
            None if output is None else as_text(output),
            tool_calls(fields, "tool_calls") if "tool_calls" in fields else None,
            [as_text(text) for text in (context if isinstance(context, list) else [context])],
            error=as_text(error) if error else None,
        )
    except (InputError, ValueError, TypeError, RecursionError) as error:
        raise AgentError(f"the agent's reply cannot be read: {error}") from None


def _as_json(returned: Mapping[Any, Any]) -> Any:
    """As it would be in a trace, and safe from the agent's later changes to it."""
    return loads(json.dumps(dict(returned), default=_builtin))


def _builtin(value: Any) -> Any:
    if hasattr(value, "model_dump"):  # pydantic, as in OpenAI's and Google's clients
        return value.model_dump(mode="json")
    return msgspec.to_builtins(value, enc_hook=str)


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
