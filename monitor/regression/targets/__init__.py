"""The agents that tests run against."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from monitor.config import Config
from monitor.errors import InputError
from monitor.regression.targets.base import Target

Agent = str | Path | Callable[..., Any]


def find_target(agent: Agent, config: Config, model: str | None = None) -> Target:
    """The target for a function, a `file.py:name`, a URL or the path of a prompt version."""
    text = "" if callable(agent) else str(agent)
    if re.match("https?://", text, re.IGNORECASE):
        from monitor.regression.targets.discovery import target_at

        return target_at(text, model)
    if text.lower().endswith((".yaml", ".yml", ".json")):
        from monitor.regression.targets.prompt import PromptTarget

        return PromptTarget(Path(text), config.judge, model)
    if not callable(agent) and not re.search(r":[^\W\d][\w.]*$", text):
        raise InputError(
            f"{text!r} is not an agent: give file.py:function, package.module:function, "
            "an http(s):// URL, or a prompt version in .yaml or .json"
        )
    if model is not None:
        raise InputError("a model can be chosen for an endpoint or a prompt version only")
    from monitor.regression.targets.python import PythonTarget

    return PythonTarget(agent if callable(agent) else text, config)
