"""Finds a user's function, named by file or by import path."""

import importlib.util
import pkgutil
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

from monitor.errors import InputError


def load_object(reference: str, folder: Path) -> Any:
    """Load the callable `path/to/file.py:name` or `package.module:name`, relative to `folder`."""
    source, _, name = reference.rpartition(":")
    try:
        if source.endswith(".py"):
            found = getattr(_import_file((folder / source).resolve()), name)
        else:
            _make_importable(folder.resolve())
            found = pkgutil.resolve_name(reference)
    except (Exception, SystemExit) as error:
        raise InputError(f"cannot load {reference}: {type(error).__name__}: {error}") from None
    if not callable(found):
        raise InputError(f"{reference} is not a function")
    return found


def _import_file(path: Path) -> ModuleType:
    key = str(path).replace(".", "_")
    if key not in sys.modules:
        spec = importlib.util.spec_from_file_location(key, path)
        assert spec is not None and spec.loader is not None
        _make_importable(path.parent)  # so that it can import its neighbours
        module = sys.modules[key] = importlib.util.module_from_spec(spec)
        try:
            spec.loader.exec_module(module)
        except BaseException:
            del sys.modules[key]
            raise
    return sys.modules[key]


def _make_importable(folder: Path) -> None:
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
