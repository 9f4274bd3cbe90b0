"""A scorer's fingerprint, which changes when its scores may, and so starts a new baseline.

A bundled scorer is defined by its name, revision and settings. A user's is defined by its code and
by the constants, arguments and helpers that the code uses, but not by comments or layout.
"""

import ast
import enum
import functools
import hashlib
import inspect
import re
import sys
import sysconfig
import textwrap
from collections.abc import Iterator, Mapping, Set
from datetime import date, time, timedelta
from decimal import Decimal
from fractions import Fraction
from pathlib import PurePath
from types import (
    BuiltinMethodType,
    CodeType,
    FunctionType,
    MappingProxyType,
    MethodType,
    ModuleType,
    SimpleNamespace,
)
from typing import Any

_PLAIN = (
    type(None), bool, int, float, complex, str, bytes, range, Decimal, Fraction, enum.Enum,
    date, time, timedelta, PurePath,
)  # fmt: skip
_INSTALLED = tuple(map(sysconfig.get_path, ("stdlib", "purelib", "platlib")))
_MAX_DEPTH = 30
# A value made with one of these differs at each start, which must not reset the baseline.
_VOLATILE = re.compile(
    r"\b(?:time|time_ns|monotonic|perf_counter|now|utcnow|today|random|randint|uuid\d|token_\w+"
    r"|urandom|getpid|gethostname|getcwd|mkdtemp)\(|\b__file__\b"
    r"|(?:environ|getenv).*(?:KEY|TOKEN|SECRET|PASSWORD)\b"
)


def fingerprint_of(definition: str) -> str:
    return hashlib.sha256(definition.encode(errors="replace")).hexdigest()[:8]


def definition_of(scorer: Any) -> str:
    """A text that is the same for the same scorer in any process, on any machine."""
    return _Describer(scorer).describe(scorer, 0)


class _Describer:
    """Follows a scorer into its user's own code, and stops at installed libraries."""

    def __init__(self, scorer: Any) -> None:
        while isinstance(scorer, functools.partial):
            scorer = scorer.func
        self._package = str(getattr(scorer, "__module__", "")).partition(".")[0]
        self._seen: dict[int, Any] = {}

    def describe(self, value: Any, depth: int) -> str:
        if isinstance(value, _PLAIN):
            return repr(value)
        if isinstance(value, re.Pattern):
            return repr((value.pattern, value.flags))
        if id(value) in self._seen or depth > _MAX_DEPTH:
            return "…"
        if isinstance(value, Set):  # their order differs from one process to the next
            return repr(sorted(_Describer(None).describe(item, depth + 1) for item in value))
        if not isinstance(value, tuple):
            self._seen[id(value)] = value
        return repr([self.describe(part, depth + 1) for part in self._parts(value)])

    def _parts(self, value: Any) -> Iterator[Any]:
        """The values that together define this one."""
        kind = type(value)
        if kind.__module__.startswith("scorers.") and hasattr(kind, "definition"):
            yield value.definition()
        elif isinstance(value, functools.partial):
            yield from (value.func, value.args, sorted(value.keywords.items()))
        elif isinstance(value, MethodType):
            yield from (value.__func__, value.__self__)
        elif isinstance(value, FunctionType) and self._is_own(value):
            yield from self._function_parts(value)
        elif isinstance(value, type) and self._is_own(value):
            yield from value.__bases__
            members = vars(value).items()
            yield from (m for m in members if not m[0].startswith("_abc") and _defines(m[0]))
        elif isinstance(value, property | functools.cached_property):
            yield value.fget if isinstance(value, property) else value.func
        elif hasattr(kind, "__wrapped__") or "__wrapped__" in getattr(value, "__dict__", ()):
            yield value.__wrapped__
        elif isinstance(value, list | tuple):
            yield from value
        elif isinstance(value, SimpleNamespace):
            yield vars(value)
        elif isinstance(value, BuiltinMethodType) and not isinstance(value.__self__, ModuleType):
            yield from (value.__name__, value.__self__)
        elif isinstance(value, dict | MappingProxyType):
            yield from sorted(value.items(), key=lambda item: repr(item[0]))
        elif self._is_own(kind):
            names = [*getattr(value, "__dict__", ()), *getattr(kind, "__slots__", ())]
            made_by = _source_of(kind)
            yield kind
            yield from (
                (n, getattr(value, n, None)) for n in sorted(names) if not _is_volatile(n, made_by)
            )
        else:
            yield getattr(value, "__qualname__", kind.__qualname__)

    def _function_parts(self, function: FunctionType) -> Iterator[Any]:
        code = function.__code__
        yield _code_of(function)
        yield from (function.__defaults__, function.__kwdefaults__)
        for cell in function.__closure__ or ():
            try:
                yield cell.cell_contents
            except ValueError:  # not assigned yet
                continue
        names = sorted(set(_names_in(code)))
        yield from self._named(names, function.__globals__)

    def _named(self, names: list[str], namespace: Mapping[str, Any]) -> Iterator[Any]:
        source = _source_of(sys.modules.get(namespace.get("__name__", "")))
        for name in names:
            value = namespace.get(name)
            if not isinstance(value, ModuleType):
                if name in namespace and _defines(name) and not _is_volatile(name, source):
                    yield value
            elif self._is_own(value) and id(value) not in self._seen:
                self._seen[id(value)] = value
                yield from self._named(names, vars(value))
                del self._seen[id(value)]

    def _is_own(self, value: Any) -> bool:
        name = value.__name__ if isinstance(value, ModuleType) else str(value.__module__)
        package = name.partition(".")[0]
        if package == "scorers" or package in sys.stdlib_module_names:
            return False
        path = getattr(sys.modules.get(name), "__file__", None) or ""
        return package == self._package or not path.startswith(_INSTALLED)


def _defines(name: str) -> bool:
    """Python's own attributes, such as `__doc__` and `__file__`, define no score."""
    return not name.startswith("__") or name in ("__call__", "__init__", "__post_init__")


def _code_of(function: FunctionType) -> Any:
    """Its syntax without comments, docstrings and layout; failing that, its compiled code."""
    code = function.__code__
    try:
        tree = ast.parse(textwrap.dedent(_source_of(code)))
    except SyntaxError:
        tree = None
    if tree is None or not tree.body or code.co_name == "<lambda>":  # its line may hold others
        return list(_compiled(code))
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and ast.get_docstring(node):
            del node.body[0]
    return ast.unparse(tree)


def _compiled(code: CodeType) -> Iterator[Any]:
    yield from (code.co_code, code.co_names)
    for constant in code.co_consts:
        yield list(_compiled(constant)) if isinstance(constant, CodeType) else constant


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)


def _source_of(value: Any) -> str:
    try:
        return inspect.getsource(value)
    except (OSError, TypeError):
        return ""


def _is_volatile(name: str, source: str) -> bool:
    """Whether a value may differ between starts with no change in scores, as a rotated key does."""
    assigned = re.findall(
        rf"^\s*(?:self\.)?{re.escape(name)}\b[^=\n(]*=([^#\n]*)", source, re.MULTILINE
    )
    return any(map(_VOLATILE.search, assigned))
