"""Serves the recording over MCP, to an agent in another process."""

import asyncio
import socket
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager, nullcontext
from typing import Any

import uvicorn

from monitor.errors import InputError
from monitor.regression.evalsets.model import EvalCase
from monitor.regression.replay.recording import Replay, outcome_text
from scorers import Tool

try:
    from mcp import types
    from mcp.server.lowlevel import Server
except ImportError:
    raise InputError("--mcp-port needs the MCP SDK: install agent-monitor[mcp]") from None

HOST = "127.0.0.1"

_JSON_TYPES = {
    str: "string", bool: "boolean", int: "number", float: "number", list: "array", dict: "object"
}  # fmt: skip


class McpReplay:
    """Nothing in a request says which case it is for, so it serves one turn at a time."""

    def __init__(self, port: int) -> None:
        self._port = port
        self._tools: dict[str, Tool] = {}
        self._seen_arguments: dict[str, dict[str, Any]] = {}
        self._replay: Replay | None = None
        self._was_reached = False

    def offer_tools_of(self, cases: Sequence[EvalCase]) -> None:
        """The list is the same for all cases: agents cache it, and it must give no answer away."""
        for case in cases:
            self._tools |= {tool.name: tool for tool in case.tools}
            for name in case.agent_writes:
                self._seen_arguments.setdefault(name, {})
            for call in case.known_calls():
                seen = self._seen_arguments.setdefault(call.name, {})
                for name, value in call.args.items() if isinstance(call.args, dict) else ():
                    kind = _JSON_TYPES.get(type(value))
                    schema = {"type": kind} if kind else {}
                    seen[name] = schema if seen.get(name, schema) == schema else {}

    @contextmanager
    def answering_from(self, replay: Replay) -> Iterator[None]:
        self._replay = replay
        try:
            yield
        finally:
            self._replay = None
            replay.sees_calls = self._was_reached

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        try:
            listener = socket.create_server((HOST, self._port))
        except (OSError, OverflowError) as error:
            raise InputError(f"cannot serve MCP on {HOST}:{self._port}: {error}") from None
        mcp = Server("agent-monitor", on_list_tools=self._list_tools, on_call_tool=self._call_tool)
        app = mcp.streamable_http_app(json_response=True, stateless_http=True, host=HOST)
        server = uvicorn.Server(uvicorn.Config(app, log_config=None, timeout_graceful_shutdown=1))
        server.capture_signals = nullcontext  # type: ignore[method-assign,assignment]
        serving = asyncio.create_task(server.serve([listener]))
        try:
            yield
        finally:
            server.should_exit = True
            await serving
            listener.close()

    async def _list_tools(self, context: Any, params: Any) -> types.ListToolsResult:
        self._was_reached = True
        return types.ListToolsResult(tools=list(map(self._described, sorted(self._seen_arguments))))

    def _described(self, name: str) -> types.Tool:
        recorded = self._tools[name].parameters if name in self._tools else None
        schema = recorded or {"properties": self._seen_arguments[name]}
        return types.Tool(name=name, input_schema=schema | {"type": "object"})

    async def _call_tool(
        self, context: Any, params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        self._was_reached = True
        if self._replay is None:
            return types.CallToolResult(
                content=[types.TextContent(text="No test case is running.")], is_error=True
            )
        call = self._replay.answer(params.name, params.arguments)
        return types.CallToolResult(
            content=[types.TextContent(text=outcome_text(call))],
            structured_content=call.result if isinstance(call.result, dict) else None,
            is_error=call.error is not None,
        )
