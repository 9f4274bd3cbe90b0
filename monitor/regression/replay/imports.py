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

_OURS = ("monitor", "scorers")
_INSTALLED = ("site-packages", "dist-packages")
_STANDARD_LIBRARY = sysconfig.get_path("stdlib")


def imported_by(agent: Callable[..., Any]) -> dict[str, Path | None]:
    """Its module, and those that this imports directly or through the project's other modules.

    The project's own come with their files.
    """
    while isinstance(agent, partial):
        agent = agent.func
    name = getattr(inspect.unwrap(agent), "__module__", None) or ""
    own_package = name.partition(".")[0]
    found, waiting = {name: _own_file(name, own_package)}, [name]
    while waiting:
        importer = waiting.pop()
        for imported in set(_imports_of(importer, found[importer], own_package)) - found.keys():
            found[imported] = _own_file(imported, own_package)
            waiting.append(imported)
    return found


def names_of(file: Path) -> list[str]:
    """The names by which a file can be imported now."""
    module = file.parent if file.name == "__init__.py" else file.with_suffix("")
    folders = {Path(entry).resolve() for entry in sys.path}
    names = (".".join(module.relative_to(f).parts) for f in folders if f in module.parents)
    return sorted(name for name in names if (found := _file_of(name)) and found.resolve() == file)


def _own_file(name: str, own_package: str) -> Path | None:
    top = name.partition(".")[0]
    if top in _OURS or top in sys.stdlib_module_names or (path := _file_of(name)) is None:
        return None
    is_library = path.is_relative_to(_STANDARD_LIBRARY) or set(_INSTALLED) & set(path.parts)
    return None if is_library and top != own_package else path


def _imports_of(name: str, path: Path | None, own_package: str) -> Iterator[str]:
    if path is None:
        if name == own_package and name in sys.modules:  # a notebook
            values = vars(sys.modules[name]).values()
            yield from (module.__name__ for module in map(inspect.getmodule, values) if module)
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
