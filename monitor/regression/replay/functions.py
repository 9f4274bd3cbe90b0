"""Intercepts plain functions: those that the config names, and those named like a case's tools.

A function's code is replaced, not its name: by now it is also held by `from tools import refund`,
by tables of tools and by decorators.
"""

import builtins
import inspect
import re
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from importlib import import_module
from operator import attrgetter
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, TypeGuard

from monitor.errors import InputError
from monitor.regression.replay.imports import names_of
from monitor.regression.replay.interception import replay_for
from monitor.user_code import load_object
from scorers import ToolCall

_STUB = """
def enclosing({free}):
    {prefix}def stub(*_arguments, **_named):
        ({free})
        return {wait}__import__("sys").modules[{module!r}].HANDLERS[{key}](*_arguments, **_named)
    return stub
"""

HANDLERS: dict[int, Callable[..., Any]] = {}
"""By the id of the intercepted function, which its handler keeps alive."""


def intercept_function(tool: str, reference: str, folder: Path) -> None:
    """In every module that its file is loaded as: by path and by name, it is two."""
    source, _, name = reference.rpartition(":")
    if source.endswith(".py"):
        path = (folder / source).resolve()
        # The agent may import it only when it runs. One that was loaded by path is not run twice.
        for module_name in [] if _loaded_from(path) else names_of(path):
            load_object(f"{module_name}:{name}", folder)
        if not _loaded_from(path):
            load_object(f"{source}:{name.partition('.')[0]}", folder)
    else:
        _intercept(tool, reference, load_object(reference, folder))
        path = Path(getattr(sys.modules.get(source), "__file__", None) or "").resolve()
    for module in _loaded_from(path):
        try:
            _intercept(tool, reference, attrgetter(name)(module))
        except AttributeError as error:
            raise InputError(f"cannot load {reference}: {error}") from None


def intercept_namesakes(
    modules: Mapping[str, Path | None], calls: Sequence[ToolCall], agent: Callable[..., Any]
) -> None:
    """The project's functions that have the name of one of these calls, and take its arguments.

    An agent may use a framework for its model alone, and call its tools' functions itself.
    """
    for module, path in modules.items():
        source = path.read_bytes() if path else b""
        for call in calls:
            if path is None or f"def {call.name}(".encode(errors="replace") not in source:
                continue
            if module not in sys.modules:
                with suppress(Exception):  # then the agent cannot import it either
                    import_module(module)
            for function in _defined_as(call.name, path.resolve()):
                if function is not inspect.unwrap(agent) and _could_serve(function, call):
                    _intercept(call.name, f"{module}:{call.name}", function)


def _defined_as(name: str, path: Path) -> Iterator[FunctionType]:
    """In the module or one of its classes, bare or inside a LangChain tool."""
    for module in _loaded_from(path):
        classes = [value for value in vars(module).values() if isinstance(value, type)]
        for owner in (module, *(kind for kind in classes if kind.__module__ == module.__name__)):
            held = vars(owner).get(name)
            for found in (held, getattr(held, "func", None), getattr(held, "coroutine", None)):
                if callable(found) and _is_plain(function := inspect.unwrap(found)):
                    yield function


def _could_serve(function: FunctionType, call: ToolCall) -> bool:
    parameters = inspect.signature(function).parameters
    takes_any = any(each.kind is each.VAR_KEYWORD for each in parameters.values())
    given = set(call.args) if isinstance(call.args, dict) else set()
    is_a_graph_node = next(iter(parameters), None) == "state" and "state" not in given
    return (takes_any or given <= parameters.keys()) and not is_a_graph_node


def _is_plain(function: Any) -> TypeGuard[FunctionType]:
    is_generator = inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function)
    return isinstance(function, FunctionType) and not is_generator


def _loaded_from(path: Path) -> list[ModuleType]:
    modules = [module for module in list(sys.modules.values()) if type(module) is ModuleType]
    files = ((module, vars(module).get("__file__") or "") for module in modules)
    return [m for m, file in files if file.endswith(path.name) and Path(file).resolve() == path]


def _intercept(tool: str, reference: str, named: Callable[..., Any]) -> None:
    found = inspect.unwrap(named)
    function = getattr(found, "__func__", found)
    if not _is_plain(function):
        raise InputError(f"replay.functions: {reference} is not a plain function or method")
    if id(function) not in HANDLERS:
        HANDLERS[id(function)] = _handler(tool, function)
        function.__signature__ = inspect.signature(function)  # type: ignore[attr-defined]
        function.__code__ = _stub_for(function)


def _handler(tool: str, function: FunctionType) -> Callable[..., Any]:
    real = FunctionType(
        function.__code__, function.__globals__, None, function.__defaults__, function.__closure__
    )
    real.__kwdefaults__ = function.__kwdefaults__
    signature = inspect.signature(function)

    def handle(*args: Any, **named: Any) -> Any:
        if (replay := replay_for(tool)) is None:
            return real(*args, **named)
        call = replay.answer(tool, _arguments(signature.bind(*args, **named)))
        if call.error is not None:
            raise _exception(call, function)
        return call.result

    async def handle_async(*args: Any, **named: Any) -> Any:
        outcome = handle(*args, **named)
        return await outcome if inspect.iscoroutine(outcome) else outcome

    return handle_async if inspect.iscoroutinefunction(function) else handle


def _arguments(bound: inspect.BoundArguments) -> dict[str, Any]:
    arguments: dict[str, Any] = {}
    for name, value in bound.arguments.items():
        if bound.signature.parameters[name].kind is inspect.Parameter.VAR_KEYWORD:
            arguments |= value
        elif name not in ("self", "cls"):
            arguments[name] = value
    return arguments


def _exception(call: ToolCall, function: FunctionType) -> Exception:
    """Of the recorded type where the error names one, so that the agent's `except` catches it."""
    if named := re.match(r"(?:\w+\.)*(\w+): (.*)", call.error or "", re.DOTALL):
        kind = function.__globals__.get(named[1]) or getattr(builtins, named[1], None)
        if isinstance(kind, type) and issubclass(kind, Exception):
            return kind.__new__(kind, named[2])  # its own constructor may want anything
    return RuntimeError(call.error)


def _stub_for(function: FunctionType) -> CodeType:
    """Code that calls the handler. It must have as many free variables as the code it replaces."""
    is_async = inspect.iscoroutinefunction(function)
    source = _STUB.format(
        free="".join(f"{name}," for name in function.__code__.co_freevars),
        prefix="async " if is_async else "",
        wait="await " if is_async else "",
        module=__name__,
        key=id(function),
    )
    scope: dict[str, Any] = {}
    exec(source, scope)
    code: CodeType = scope["enclosing"](*function.__code__.co_freevars).__code__
    return code.replace(co_name=function.__name__)
