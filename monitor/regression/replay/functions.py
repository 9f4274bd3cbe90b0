"""Intercepts the plain functions that the config names as tools.

A function's code is replaced, not its name: by now it is also held by `from tools import refund`,
by tables of tools and by decorators.
"""

import builtins
import inspect
import re
import sys
from collections.abc import Callable
from operator import attrgetter
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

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


def _loaded_from(path: Path) -> list[ModuleType]:
    modules = [module for module in list(sys.modules.values()) if type(module) is ModuleType]
    files = ((module, vars(module).get("__file__") or "") for module in modules)
    return [m for m, file in files if file.endswith(path.name) and Path(file).resolve() == path]


def _intercept(tool: str, reference: str, named: Callable[..., Any]) -> None:
    found = inspect.unwrap(named)
    function = getattr(found, "__func__", found)
    is_generator = inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function)
    if not isinstance(function, FunctionType) or is_generator:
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
