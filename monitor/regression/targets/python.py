"""An agent that is a Python function, called where a hang cannot stop the runner's clock."""

import asyncio
import contextvars
import inspect
import threading
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from concurrent.futures import Future
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path
from typing import Any

from monitor.config import Config
from monitor.config.sections import RecordsConfig
from monitor.errors import InputError
from monitor.formats.fields import FieldMap
from monitor.formats.interaction import read_interaction
from monitor.formats.messages import first
from monitor.regression.evalsets.model import EvalCase, Turn
from monitor.regression.plain_json import as_plain_json
from monitor.regression.replay.frameworks import intercept_frameworks
from monitor.regression.replay.functions import intercept_function, intercept_namesakes
from monitor.regression.replay.imports import imported_by
from monitor.regression.replay.interception import replaying
from monitor.regression.replay.recording import Replay
from monitor.regression.targets import telemetry
from monitor.regression.targets.base import AgentError, Reply, Target, conversation
from monitor.user_code import load_object
from scorers import Message, ToolCall
from scorers.jsontext import whole_characters

_FIELDS = FieldMap(RecordsConfig())
_REPLY_FIELDS = ("output", "messages", "tool_calls", "context", "error")
_SHAPE = 'a string or {"output", "tool_calls", "context"}'


class PythonTarget(Target):
    remedies = (
        "give the function a `tools` parameter, name the tools' functions under "
        "`replay.functions` in the config, or serve them over MCP with --mcp-port PORT"
    )

    def __init__(self, agent: str | Callable[..., Any], config: Config) -> None:
        self._function = agent if callable(agent) else load_object(agent, Path())
        self._config = config
        self._modules_with_tools: dict[str, Path | None] = {}
        self._tools_parameter = _tools_parameter(self._function)
        self.always_replays = self._tools_parameter is not None
        self.name = getattr(agent, "__name__", "function") if callable(agent) else agent

    def intercept_tools(self) -> bool:
        named = self._config.replay.functions
        for tool, reference in named.items():
            intercept_function(tool, reference, self._config.folder)
        modules = imported_by(self._function)
        uses_framework = intercept_frameworks(modules.keys())
        if uses_framework and not self.always_replays:
            self._modules_with_tools = modules
        if not (self.always_replays or uses_framework):
            self.replays_only = named.keys()
        return self.always_replays or bool(named) or uses_framework

    def intercept_calls(self, calls: Sequence[ToolCall]) -> None:
        intercept_namesakes(self._modules_with_tools, calls, self._function)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        with telemetry.diverted():
            yield

    async def ask(
        self, case: EvalCase, history: list[Message], turn: Turn, replay: Replay | None
    ) -> Reply:
        function, tools = self._function, self._tools_parameter
        if tools is not None and (replay is not None or tools.default is tools.empty):
            function = partial(function, tools=replay)
        with telemetry.Capture() as capture, replaying(replay):
            returned = await call(function, conversation(history, turn.input))
        reply = _reply(returned, turn.input)
        if capture.spans:
            from monitor.regression.targets.spans import add_what_spans_show

            add_what_spans_show(reply, turn.input, capture, self._config.assembly)
        return reply


def _tools_parameter(function: Callable[..., Any]) -> inspect.Parameter | None:
    try:
        return inspect.signature(function).parameters.get("tools")
    except (TypeError, ValueError):  # a built-in may have no signature
        return None


def _reply(returned: Any, question: str) -> Reply:
    """Read what the function returned as the rest of a record."""
    if returned is None or isinstance(returned, str):
        return Reply(returned and whole_characters(returned))
    if not isinstance(returned, Mapping):
        raise AgentError(f"the agent returned a {type(returned).__name__}; it must return {_SHAPE}")
    try:
        fields, _ = _FIELDS.split(as_plain_json(dict(returned)))
        if fields.keys().isdisjoint(("output", "messages")):
            raise AgentError(f"the agent returned no `output`; it must return {_SHAPE}")
        given = {name: fields[name] for name in _REPLY_FIELDS if name in fields}
        run = read_interaction(given | {"input": question}, needs_answer=False)
    except (InputError, ValueError, TypeError, RecursionError) as error:
        raise AgentError(f"the agent's reply cannot be read: {error}") from None
    shows_calls = run.tool_calls or first(fields, ("tool_calls", "messages")) is not None
    return Reply(run.output, run.tool_calls if shows_calls else None, run.context, error=run.error)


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
