"""The emitters that are understood. To add one, subclass `Dialect` and list it here."""

import re

from monitor.traces.dialects.adk import ADK
from monitor.traces.dialects.base import Dialect, Kind
from monitor.traces.dialects.genai import GenAI
from monitor.traces.dialects.langfuse import Langfuse
from monitor.traces.dialects.openinference import OpenInference
from monitor.traces.dialects.traceloop import Traceloop
from monitor.traces.dialects.vercel import Vercel
from monitor.traces.spans import Span

__all__ = ["DIALECTS", "SESSION_KEYS", "Dialect", "Kind", "dialect_of", "may_have_dialect"]

DIALECTS: tuple[Dialect, ...] = (
    OpenInference(),
    Langfuse(),
    Vercel(),
    Traceloop(),
    ADK(),
    GenAI(),
)
"""Most specific first: many emitters add some GenAI attributes to their own."""

SESSION_KEYS = tuple(dict.fromkeys(key for d in DIALECTS for key in d.sessions))

_BY_KEY = {key: dialect for dialect in DIALECTS for key in dialect.keys}
_BY_SCOPE = {scope: dialect for dialect in DIALECTS for scope in dialect.scopes}
_ANY_KEY = re.compile("|".join(map(re.escape, _BY_KEY)).encode())


def dialect_of(span: Span) -> Dialect | None:
    attributes = span.attributes
    for key in _BY_KEY:
        if key in attributes:
            dialect = _BY_KEY[key]
            return _BY_SCOPE.get(span.origin.scope, dialect) if dialect is DIALECTS[-1] else dialect
    return _BY_SCOPE.get(span.origin.scope)


def may_have_dialect(item: bytes, scope: str) -> bool:
    """Tells ordinary spans from an agent's without decoding their attributes."""
    return scope in _BY_SCOPE or _ANY_KEY.search(item) is not None
