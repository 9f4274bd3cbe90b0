"""Intercepts the tools of LangChain, the OpenAI Agents SDK, Pydantic AI and google-adk.

Each is caught just before the tool's own code, so the framework's callbacks and approvals still
apply. The frameworks are not our dependencies, and are imported only where the agent uses them.
"""

import copy
import inspect
import sys
from collections.abc import Callable, Set
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple

from monitor.errors import InputError
from monitor.regression.replay.interception import replay_for
from monitor.regression.replay.recording import ReplayError, outcome_of, outcome_text
from monitor.regression.replay.writes import is_framework_step
from scorers import ToolCall


class Framework(NamedTuple):
    name: str
    packages: tuple[str, ...]
    """Importing any of these means that an agent uses it."""
    marker: str
    """A module that only this framework has."""
    intercept: Callable[[], None]


def intercept_frameworks(imported: Set[str]) -> bool:
    """Intercept every framework that is in use; returns whether the agent imports one."""
    uses_one = False
    for framework in _FRAMEWORKS:
        prefixes = tuple(f"{package}." for package in framework.packages)
        is_used = any(f"{name}.".startswith(prefixes) for name in imported)
        if not (is_used or framework.marker in sys.modules):
            continue
        try:
            import_module(framework.marker)
        except ImportError:  # the project's own `agents`, or an optional import
            continue
        try:
            framework.intercept()
        except (ImportError, AttributeError) as error:
            if is_used:
                raise InputError(
                    f"the tools of this version of {framework.name} cannot be replayed ({error}): "
                    "give --tools live to run them"
                ) from None
        uses_one |= is_used
    return uses_one


@cache
def _intercept_langchain() -> None:
    tools = import_module("langchain_core.tools")
    run, arun = tools.BaseTool.run, tools.BaseTool.arun

    def stand_in(tool: Any, given: Any) -> Any:
        """A copy of the tool whose body answers from the recording, or the tool itself."""
        if (replay := replay_for(tool.name, is_agent=_is_graph_handoff(tool))) is None:
            return tool
        if isinstance(given, dict):
            args = tool._filter_injected_args(given)
        else:
            args = {next(iter(tool.args), "input"): given}

        def body(*_: Any, **__: Any) -> Any:
            call = replay.answer(tool.name, args)
            if call.error is not None:
                raise tools.ToolException(outcome_text(call))
            return call.result

        async def async_body(*_: Any, **__: Any) -> Any:
            return body()

        handles_errors = tool.handle_tool_error or True
        twin = tool.model_copy(
            update={"response_format": "content", "handle_tool_error": handles_errors}
        )
        vars(twin).update(_run=body, _arun=async_body)
        return twin

    def replayed_run(tool: Any, tool_input: Any, *args: Any, **named: Any) -> Any:
        return run(stand_in(tool, tool_input), tool_input, *args, **named)

    async def replayed_arun(tool: Any, tool_input: Any, *args: Any, **named: Any) -> Any:
        return await arun(stand_in(tool, tool_input), tool_input, *args, **named)

    def skip_overrides(kind: Any) -> None:
        """A tool that does its work in `invoke` or `run` would never come to `_run`."""
        for name in ("invoke", "ainvoke", "run", "arun"):
            own = _own_method(kind, tools.BaseTool, name)
            if own and not kind.__module__.startswith("langchain_core."):
                setattr(kind, name, _either(getattr(tools.BaseTool, name), own))

    tools.BaseTool.run, tools.BaseTool.arun = replayed_run, replayed_arun
    _for_every_subclass(tools.BaseTool, skip_overrides)


def _either(if_replayed: Callable[..., Any], if_live: Callable[..., Any]) -> Callable[..., Any]:
    def method(tool: Any, *args: Any, **named: Any) -> Any:
        chosen = if_live if replay_for(tool.name) is None else if_replayed
        return chosen(tool, *args, **named)

    return method


def _is_graph_handoff(tool: Any) -> bool:
    """A name alone would not tell it from a transfer to a person, or of money."""
    function = getattr(tool, "func", None) or getattr(tool, "coroutine", None)
    return (
        is_framework_step(ToolCall(tool.name))
        and not tool.args
        and "Command" in _names_used_by(function)
    )


def _names_used_by(function: Any) -> set[str]:
    code = getattr(inspect.unwrap(function), "__code__", None)
    return {*code.co_names, *code.co_freevars} if code else set()


@cache
def _intercept_openai_agents() -> None:
    execution: Any = import_module("agents.run_internal.tool_execution")
    actions = import_module("agents.run_internal.tool_actions")
    entry = "_invoke_function_tool_with_metadata"
    entry = entry if hasattr(execution, entry) else "invoke_function_tool"
    invoke = getattr(execution, entry)

    async def replayed(*, function_tool: Any, **named: Any) -> Any:
        name = function_tool.name
        if replay := replay_for(name, is_agent=function_tool._is_agent_tool):

            async def body(_: Any, arguments: str) -> str:
                return outcome_text(replay.answer(name, arguments))

            function_tool = copy.copy(function_tool)
            function_tool.on_invoke_tool = body
        return await invoke(function_tool=function_tool, **named)

    setattr(execution, entry, replayed)
    for kind in ("Computer", "LocalShell", "Shell", "CustomTool", "ApplyPatch"):
        if action := getattr(actions, f"{kind}Action", None):
            action.execute = staticmethod(_blocked(kind, action.execute))


def _blocked(kind: str, execute: Callable[..., Any]) -> Callable[..., Any]:
    """For tools that act on this machine and have no arguments and result to replay."""

    def blocked(*args: Any, **named: Any) -> Any:
        if replay_for(kind) is not None:
            raise ReplayError(f"a {kind} tool cannot be replayed, so it was not run")
        return execute(*args, **named)

    return blocked


@cache
def _intercept_pydantic_ai() -> None:
    toolsets = import_module("pydantic_ai.toolsets")
    exceptions = import_module("pydantic_ai.exceptions")
    failure = getattr(exceptions, "ToolFailed", exceptions.ModelRetry)

    def intercept(kind: Any) -> None:
        call_tool = _own_method(kind, toolsets.AbstractToolset, "call_tool")
        is_plumbing = kind.__module__.startswith(("pydantic_ai.toolsets", "pydantic_ai._"))
        only_passes_on = is_plumbing or (
            issubclass(kind, toolsets.WrapperToolset)
            and (
                kind.__module__.startswith("pydantic_ai.")
                or not _names_used_by(call_tool).isdisjoint(("super", "wrapped"))
            )
        )
        if call_tool is None or (only_passes_on and kind is not toolsets.FunctionToolset):
            return

        async def replayed(toolset: Any, name: str, tool_args: Any, ctx: Any, tool: Any) -> Any:
            asked = _as_asked(ctx) or ToolCall(name, tool_args)
            if (replay := replay_for(asked.name)) is None:
                return await call_tool(toolset, name, tool_args, ctx, tool)
            if (call := replay.answer(asked.name, asked.args)).error is not None:
                raise failure(outcome_text(call))
            return call.result

        kind.call_tool = replayed

    _for_every_subclass(toolsets.AbstractToolset, intercept)


def _as_asked(ctx: Any) -> ToolCall | None:
    """The call as a trace holds it: with its prefix, and without the defaults of validation."""
    for message in reversed(ctx.messages):
        for part in message.parts:
            if part.part_kind == "tool-call" and part.tool_call_id == ctx.tool_call_id:
                return ToolCall(part.tool_name, part.args)
    return None


_ADK_OWN_TOOLS = ("transfer_to_agent", "exit_loop", "set_model_response", "finish_task")


def _is_adks_own(tool: Any) -> bool:
    author = getattr(getattr(tool, "func", tool), "__module__", "")
    return tool.name in _ADK_OWN_TOOLS and author.startswith("google.adk.")


@cache
def _intercept_adk() -> None:
    base = import_module("google.adk.tools.base_tool").BaseTool
    executor = import_module("google.adk.code_executors").BaseCodeExecutor
    agent_tool = import_module("google.adk.tools.agent_tool").AgentTool
    function_tool = import_module("google.adk.tools.function_tool").FunctionTool

    def intercept(kind: Any) -> None:
        run = _own_method(kind, base, "run_async")

        async def replayed(tool: Any, *, args: Any, tool_context: Any) -> Any:
            is_agent = isinstance(tool, agent_tool) or _is_adks_own(tool)
            if (replay := replay_for(tool.name, is_agent=is_agent)) is None:
                return await run(tool, args=args, tool_context=tool_context)
            if type(tool) is not function_tool:
                return outcome_of(replay.answer(tool.name, args))
            twin, invoke = copy.copy(tool), tool._invoke_callable

            async def body(target: Any, given: Any) -> Any:
                if target is not tool.func:  # the function that says whether to ask first
                    return await invoke(target, given)
                return outcome_of(replay.answer(tool.name, args))

            twin._invoke_callable = body
            twin._should_run_generator_as_node = lambda _: False
            return await run(twin, args=args, tool_context=tool_context)

        if run is not None:
            kind.run_async = replayed

    def block(kind: Any) -> None:
        if execute := _own_method(kind, executor, "execute_code"):
            kind.execute_code = _blocked("CodeExecutor", execute)

    if not hasattr(function_tool, "_invoke_callable"):
        raise AttributeError("FunctionTool has no _invoke_callable")
    _for_every_subclass(base, intercept)
    _for_every_subclass(executor, block)


def _own_method(kind: Any, base: Any, name: str) -> Any:
    """Its own or a mixin's. One from another subclass of `base` is intercepted there."""
    owner = next(each for each in kind.__mro__ if name in vars(each))
    return vars(owner)[name] if owner is kind or not issubclass(owner, base) else None


def _for_every_subclass(base: Any, change: Callable[[Any], None]) -> None:
    """Those that exist, and those that are defined later."""
    found: set[Any] = set()
    waiting = [base]
    while waiting:
        new = set(waiting.pop().__subclasses__()) - found
        found |= new
        waiting += new
    for kind in found:
        change(kind)
    own_hook = vars(base).get("__init_subclass__")

    def on_subclass(kind: Any, /, **options: Any) -> None:
        if own_hook is None:
            super(base, kind).__init_subclass__(**options)
        else:
            own_hook.__func__(kind, **options)
        change(kind)

    base.__init_subclass__ = classmethod(on_subclass)


_FRAMEWORKS = (
    Framework(
        "LangChain",
        ("langchain", "langchain_core", "langchain_classic", "langgraph", "deepagents"),
        "langchain_core.tools",
        _intercept_langchain,
    ),
    Framework(
        "the OpenAI Agents SDK", ("agents",), "agents.function_schema", _intercept_openai_agents
    ),
    Framework("Pydantic AI", ("pydantic_ai",), "pydantic_ai", _intercept_pydantic_ai),
    Framework("google-adk", ("google.adk",), "google.adk", _intercept_adk),
)
