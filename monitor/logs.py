"""Logging to standard error, without users' text and without floods."""

import logging
import threading
import traceback
from typing import Any

from cachetools import TTLCache

REPEAT_SECONDS = 60

_logged: TTLCache[str, None] = TTLCache(1000, REPEAT_SECONDS)
_lock = threading.Lock()


class _Formatter(logging.Formatter):
    def formatException(self, ei: Any) -> str:
        # An exception's message may quote the text that caused it.
        return "".join([*traceback.format_tb(ei[2]), ei[0].__name__])


def start_logging() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter("%(asctime)s %(levelname)s %(message)s", "%Y-%m-%d %H:%M:%S"))
    logging.basicConfig(handlers=[handler], level=logging.WARNING)
    logging.getLogger("monitor").setLevel(logging.INFO)
    logging.getLogger("asyncio").addFilter(lambda record: should_log(record.getMessage()))


def should_log(topic: str) -> bool:
    """True once a minute per topic: frequent events are counted, not each logged."""
    with _lock:
        if topic in _logged:
            return False
        _logged[topic] = None
        return True
