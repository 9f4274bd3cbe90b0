"""OpenTelemetry's logs modules, which lost their underscore in 1.46. google-adk pins 1.45."""

import importlib
from importlib.util import find_spec
from typing import Any

_UNDERSCORE = "" if find_spec("opentelemetry.sdk.logs") else "_"


def logs_module(name: str) -> Any:
    """Import `opentelemetry.<name>`, where `{}` in the name marks the underscore's place."""
    return importlib.import_module(f"opentelemetry.{name.format(_UNDERSCORE)}")
