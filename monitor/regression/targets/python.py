"""An agent that is a Python function."""

import json
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

import msgspec

from monitor.config.assembly import AssemblyConfig
from monitor.errors import InputError
from monitor.regression.evalsets.fields import Fields
from monitor.regression.evalsets.model import EvalCase, Turn
from monitor.regression.evalsets.recorded import tool_calls
from monitor.regression.targets import telemetry
from monitor.regression.targets.base import AgentError, Reply, Target, conversation
from monitor.regression.targets.calling import call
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
