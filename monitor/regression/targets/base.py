"""What the runner needs of an agent, wherever it runs."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Sequence, Set
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from functools import partial
from typing import Any, ClassVar, TypeVar

from msgspec import Struct

from monitor.regression.evalsets.model import EvalCase, Turn
from monitor.regression.replay.recording import Replay
from scorers import Message, ToolCall

T = TypeVar("T")


class AgentError(Exception):
    """The agent did not complete a turn."""


class Reply(Struct):
    output: str | None
    tool_calls: list[ToolCall] | None = None
    """None where the target cannot tell, which is not the same as no calls."""
    context: list[str] = []
    instructions: str | None = None
    error: str | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    was_handed_results: bool = False
    """It has no tools, and was told of the recorded calls as done."""
    blind_spot: str | None = None
    """Why the calls have only their names, if the agent's tracing left the rest out."""


Ask = Callable[[list[Message], Turn, Replay | None], Awaitable[Reply]]
"""Runs one turn, given the conversation before it and what is to answer its tools."""


class Target:
    name: str
    takes_history: ClassVar[bool] = True
    """False if the agent keeps the conversation itself, so that every turn must be run."""
    always_replays: bool = False
    """It asks to be handed its tools, so written cases are replayed too."""
    has_real_tools: ClassVar[bool] = True
    remedies: ClassVar[str] = "point it at the recording, which --mcp-port PORT serves over MCP"
    """How its tools could be replayed."""
    replays_only: Set[str] | None = None
    """Set by `intercept_tools` if it reaches no tools but these."""

    def intercept_tools(self) -> bool:
        """Make its tools answer from a turn's recording; returns whether that can be done."""
        return self.always_replays

    def intercept_calls(self, calls: Sequence[ToolCall]) -> None:
        """After `intercept_tools`: also catch whatever else would serve calls such as these."""

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Holds what all the cases of a run share."""
        yield

    @asynccontextmanager
    async def session(self, case: EvalCase) -> AsyncIterator[Ask]:
        yield partial(self.ask, case)

    async def ask(
        self, case: EvalCase, history: list[Message], turn: Turn, replay: Replay | None
    ) -> Reply:
        raise NotImplementedError


def conversation(history: list[Message], question: str) -> list[dict[str, str]]:
    said = [
        {"role": message.role, "content": message.content} for message in history if message.content
    ]
    return [*said, {"role": "user", "content": question}]


def run_to_end(work: Coroutine[Any, Any, T]) -> T:
    """Like `asyncio.run`, and also inside a running loop, as in a notebook or an async test."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(asyncio.run, work).result()
    return asyncio.run(work)
