"""Decides whose tools are replayed, and refuses a run that would make real writes unasked."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractAsyncContextManager, contextmanager, nullcontext
from functools import cached_property, partial
from typing import Literal, get_args

from monitor.config import Config
from monitor.errors import InputError
from monitor.regression.evalsets.model import EvalCase, Turn
from monitor.regression.replay.recording import Replay
from monitor.regression.replay.writes import is_framework_step, is_write, writes_of_agent
from monitor.regression.targets.base import Reply, Target
from scorers import Message, ToolCall
from scorers.tools import error_of

ToolMode = Literal["replay", "live"]

_NAMES_SHOWN = 5


class ReplayPolicy:
    def __init__(
        self, target: Target, config: Config, mode: str | None, mcp_port: int | None
    ) -> None:
        if mode not in (None, *get_args(ToolMode)):
            raise InputError(f"tools must be replay or live, not {mode!r}")
        self.reason_to_stop: str | None = None
        """Set once a real write has slipped past, so that the other cases make no more."""
        self._target, self._config, self._mode = target, config, mode
        self._intercepted: set[str] = set()
        self._mcp = None
        if mcp_port is not None:
            if mode == "live":
                raise InputError("--mcp-port replays the tools, so it cannot go with --tools live")
            from monitor.regression.replay.mcp_server import McpReplay

            self._mcp = McpReplay(mcp_port)

    def prepare(self, cases: Sequence[EvalCase]) -> None:
        wanted = [case for case in cases if self._is_wanted(case)]
        if self._mcp is not None:
            self._mcp.offer_tools_of(cases)
        if not wanted:
            return
        can_replay = self._can_replay
        self._intercept_calls_of(wanted)
        only = self._target.replays_only
        if can_replay and (only is None or self._mcp is not None):
            return
        known = {name for case in wanted for name in writes_of_agent(case, self._config)}
        writes = sorted(known.difference(only or ()))
        if not writes and (can_replay or self._mode is None):
            return
        named = ", ".join(name[:60] for name in writes[:_NAMES_SHOWN])
        risk = f", and this agent has been seen to call tools that write ({named})"
        which = "some tools" if can_replay else "the tools"
        raise InputError(
            f"{which} of {self._target.name} cannot be replayed{risk if writes else ''}, so "
            f"nothing was run. To replay them, {self._target.remedies}. To run the real ones, give "
            "--tools live. If a tool only reads, say so under `tools` in the config"
        )

    def applies_to(self, case: EvalCase) -> bool:
        return self._is_wanted(case) and self._can_replay

    def running(self) -> AbstractAsyncContextManager[None]:
        return nullcontext() if self._mcp is None else self._mcp.running()

    @contextmanager
    def for_turn(
        self, case: EvalCase, history: list[Message], turn: Turn
    ) -> Iterator[Replay | None]:
        if not self.applies_to(case):
            yield None
            return
        replay = Replay(
            turn.tool_results,
            [call for message in history or case.history for call in message.tool_calls],
            turn.expected_tool_calls or (),
            partial(is_write, case, self._config),
            self._config.replay.live,
        )
        with nullcontext() if self._mcp is None else self._mcp.answering_from(replay):
            yield replay

    def settle(self, case: EvalCase, replay: Replay, reply: Reply) -> str | None:
        """Give the reply the replayed calls; returns what went wrong with the replay, if any."""
        reported = reply.tool_calls or []
        unseen = replay.slipped([call for call in reported if not is_framework_step(call)])
        # A call that its framework turned down, as for bad arguments, never came to a tool.
        slipped = [call for call in unseen if not error_of(call)]
        if slipped and self._target.has_real_tools:
            names = sorted({call.name for call in slipped})
            fault = f"{', '.join(names)} slipped past the replay, and may really have run"
            if any(is_write(case, self._config, name) for name in names):
                self.reason_to_stop = fault
            return (
                f"{fault}: name its function under `replay.functions` in the config, or list it "
                "under `replay.live` if it is safe to run"
            )
        if replay.sees_calls:
            others = [c for c in reported if c in unseen or c.name in replay.live]
            others += [c for c in reported if is_framework_step(c) and c not in others]
            is_complete = len(reported) == len(others) + len(replay.calls)
            if not (others and is_complete):  # else the report has them all, in their true order
                reply.tool_calls, reply.blind_spot = [*others, *replay.calls], None
        return next(iter(replay.faults), None)

    def _intercept_calls_of(self, cases: Sequence[EvalCase]) -> None:
        """One call stands for each tool, and a recorded one is preferred for its arguments."""
        calls = {name: ToolCall(name) for case in cases for name in case.agent_writes}
        calls |= {call.name: call for case in cases for call in case.known_calls()}
        new = [call for name, call in calls.items() if name not in self._intercepted]
        self._intercepted.update(calls)
        if tools := [call for call in new if not is_framework_step(call)]:
            self._target.intercept_calls(tools)

    def _is_wanted(self, case: EvalCase) -> bool:
        if not self._target.has_real_tools:
            return True
        if self._mode is not None:
            return self._mode == "replay"
        return case.is_harvested or self._target.always_replays or self._mcp is not None

    @cached_property
    def _can_replay(self) -> bool:
        return self._target.intercept_tools() or self._mcp is not None
