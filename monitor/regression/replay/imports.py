"""Finds the packages that an agent's own code imports.

`sys.modules` would not do: a test process holds frameworks that this agent never uses, and lacks
those that it imports inside a function.
"""

import ast
import inspect
import sys
import sysconfig
from collections.abc import Callable, Iterator
from functools import partial
from importlib.machinery import PathFinder
from importlib.util import resolve_name
from pathlib import Path
from typing import Any

_INSTALLED = ("site-packages", "dist-packages")
_STANDARD_LIBRARY = sysconfig.get_path("stdlib")


def imported_by(agent: Callable[..., Any]) -> set[str]:
    """The modules that its module imports, directly or through the project's other modules."""
    while isinstance(agent, partial):
        agent = agent.func
    name = getattr(inspect.unwrap(agent), "__module__", None) or ""
    own_package = name.partition(".")[0]
    found, waiting = {name}, [name]
    while waiting:
        for imported in set(_imports_of(waiting.pop(), own_package)) - found:
            found.add(imported)
            waiting.append(imported)
    return found


def names_of(file: Path) -> list[str]:
    """The names by which a file can be imported now."""
    module = file.parent if file.name == "__init__.py" else file.with_suffix("")
    folders = {Path(entry).resolve() for entry in sys.path}
    names = (".".join(module.relative_to(f).parts) for f in folders if f in module.parents)
    return sorted(name for name in names if (found := _file_of(name)) and found.resolve() == file)


def _imports_of(name: str, own_package: str) -> Iterator[str]:
    top = name.partition(".")[0]
    if top in ("monitor", "scorers") or top in sys.stdlib_module_names:
        return
    path = _file_of(name)
    if path is None:
        if top == own_package and name in sys.modules:  # a notebook
            values = vars(sys.modules[name]).values()
            yield from (module.__name__ for module in map(inspect.getmodule, values) if module)
        return
    is_library = path.is_relative_to(_STANDARD_LIBRARY) or set(_INSTALLED) & set(path.parts)
    if is_library and top != own_package:
        return
    package = name if path.name == "__init__.py" else name.rpartition(".")[0]
    try:
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                source = resolve_name("." * node.level + (node.module or ""), package)
                yield from (source, *(f"{source}.{alias.name}" for alias in node.names))
    except (OSError, SyntaxError, ValueError, ImportError):
        return


def _file_of(name: str) -> Path | None:
    """Without importing anything, which would run it."""
    file = getattr(sys.modules.get(name), "__file__", None)
    if file is None:
        folders = None
        for part in name.split("."):
            if (spec := PathFinder.find_spec(part, folders)) is None:
                return None
            file, folders = spec.origin, list(spec.submodule_search_locations or ())
    return Path(file) if file and file.endswith(".py") else None
