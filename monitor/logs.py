"""Logging to standard error, without users' text and without floods."""

import logging
import time
import traceback
from typing import Any

REPEAT_SECONDS = 60

_last_said: dict[str, float] = {}


class _Formatter(logging.Formatter):
    def formatException(self, ei: Any) -> str:
        # An exception's message may quote the text that caused it.
        return "".join([*traceback.format_tb(ei[2]), ei[0].__name__])


def start_logging() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter("%(asctime)s %(levelname)s %(message)s", "%Y-%m-%d %H:%M:%S"))
    logging.basicConfig(handlers=[handler], level=logging.WARNING)
    logging.getLogger("monitor").setLevel(logging.INFO)


def should_log(topic: str) -> bool:
    """True once a minute per topic: frequent events are counted, not each logged."""
    now = time.monotonic()
    if now - _last_said.get(topic, -REPEAT_SECONDS) < REPEAT_SECONDS:
        return False
    if len(_last_said) > 1000:
        _last_said.clear()
    _last_said[topic] = now
    return True
