"""Reads the config from its file and the environment, and names the place of any fault."""

import os
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from monitor.config.dimensions import Location, SettingError
from monitor.config.root import Config
from monitor.errors import InputError
from scorers.jsontext import decoded

PREFIX = "AGENT_MONITOR_"


def load_config(path: Path | None = None, overrides: dict[str, Any] | None = None) -> Config:
    """The file, under the environment, under `overrides`. Raises InputError."""
    tree, written = _read_file(path) if path else (None, {})
    try:
        config = Config.model_validate(_merged(_merged(written, _environment()), overrides or {}))
        config._folder = path.parent if path else Path()
        _ = config.redactor, config.active_dimensions
        config.check_scales()
    except ValidationError as error:
        raise _placed(SettingError.first_of(error), path, tree) from None
    except SettingError as error:
        raise _placed(error, path, tree) from None
    return config


def _read_file(path: Path) -> tuple[yaml.Node | None, dict[str, Any]]:
    try:
        content = path.read_bytes()
        tree, written = yaml.compose(content, yaml.SafeLoader), yaml.safe_load(content)
        _refuse_repeated_keys(tree, path)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(f"{path}:{line}: not valid YAML: {error.problem}") from None
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise InputError(f"{path}: not valid YAML: {str(error).splitlines()[0]}") from None
    if not isinstance(written, dict | None):
        raise InputError(f"{path}:1: a config is a mapping of sections, such as `sampling:`")
    # A section whose lines are all commented out is an empty one.
    return tree, {key: {} if value is None else value for key, value in (written or {}).items()}


def _refuse_repeated_keys(node: yaml.Node | None, path: Path) -> None:
    """YAML loaders keep the last of two equal keys and drop the first in silence."""
    if isinstance(node, yaml.MappingNode):
        seen = set()
        for key, value in node.value:
            if key.value in seen:
                raise InputError(f"{path}:{key.start_mark.line + 1}: {key.value} is given twice")
            seen.add(key.value)
            _refuse_repeated_keys(value, path)


def _variables() -> dict[Location, str]:
    """The names of the variables that set a key. Others, such as Kubernetes' own, have no `__`."""
    return {
        tuple(_key(word) for word in name.removeprefix(PREFIX).split("__")): name
        for name in sorted(os.environ)
        if name.startswith(PREFIX) and "__" in name and os.environ[name]
    }


def _key(word: str) -> str:
    """A word with any small letter is kept as it is, since agents' names have a case."""
    return word.lower() if word.isupper() else word


def _environment() -> dict[str, Any]:
    settings: dict[str, Any] = {}
    for location, name in _variables().items():
        value = decoded(os.environ[name])
        for key in reversed(location):
            value = {key: value}
        settings = _merged(settings, value)
    return settings


def _merged(under: Any, over: Any) -> Any:
    if not (isinstance(under, dict) and isinstance(over, dict)):
        return over
    return under | {key: _merged(under.get(key), value) for key, value in over.items()}


def _placed(error: SettingError, path: Path | None, tree: yaml.Node | None) -> InputError:
    location, key = error.location, ".".join(map(str, error.location))
    variables = _variables()
    line, exact = _line(tree, location)
    setters = [name for at, name in variables.items() if at == location[: len(at)]]
    if not exact:
        setters += [name for at, name in variables.items() if at[: len(location)] == location]
    place = setters[0] if setters else f"{path}:{line}" if line else "config"
    return InputError(f"{place}: {key}: {error}")


def _line(node: yaml.Node | None, location: Location) -> tuple[int | None, bool]:
    """The line of the deepest key of `location` in the file, and whether that is its last."""
    line = None
    for step in location:
        children: dict[str, tuple[yaml.Node, yaml.Node]] = {}
        if isinstance(node, yaml.MappingNode):
            children = {key.value: (key, value) for key, value in node.value}
        elif isinstance(node, yaml.SequenceNode):
            children = {str(index): (item, item) for index, item in enumerate(node.value)}
        if str(step) not in children:
            return line, False
        marker, node = children[str(step)]
        line = marker.start_mark.line + 1
    return line, True
