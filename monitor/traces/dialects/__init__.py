"""The emitters that are understood. To add one, subclass `Dialect` and list it here."""

import re
from functools import lru_cache

from monitor.formats.spans import Span
from monitor.traces.dialects.adk import ADK
from monitor.traces.dialects.base import Dialect, StepKind
from monitor.traces.dialects.claude_code import ClaudeCode
from monitor.traces.dialects.gemini_cli import GeminiCLI
from monitor.traces.dialects.genai import GenAI
from monitor.traces.dialects.langfuse import Langfuse
from monitor.traces.dialects.langsmith import LangSmith
from monitor.traces.dialects.llamaindex import LlamaIndex, LlamaIndexOpenInference
from monitor.traces.dialects.mlflow import MLflow, MLflowGenAI
from monitor.traces.dialects.openinference import OpenInference
from monitor.traces.dialects.openlit import OpenLIT
from monitor.traces.dialects.pipecat import Pipecat
from monitor.traces.dialects.spring_ai import SpringAI
from monitor.traces.dialects.strands import Strands
from monitor.traces.dialects.traceloop import Traceloop
from monitor.traces.dialects.vercel import Vercel, VercelGenAI

__all__ = ["DIALECTS", "SESSION_KEYS", "Dialect", "StepKind", "dialect_of", "may_have_dialect"]

DIALECTS: tuple[Dialect, ...] = (
    OpenInference(),
    LlamaIndexOpenInference(),
    LlamaIndex(),
    Langfuse(),
    LangSmith(),
    MLflow(),
    MLflowGenAI(),
    Vercel(),
    VercelGenAI(),
    Traceloop(),
    ADK(),
    OpenLIT(),
    ClaudeCode(),
    GeminiCLI(),
    Pipecat(),
    SpringAI(),
    Strands(),
    GenAI(),
)
"""Most specific first: many emitters add some GenAI attributes to their own."""

SESSION_KEYS = tuple(dict.fromkeys(key for d in DIALECTS for key in d.sessions))

_KEYS = frozenset(key for dialect in DIALECTS for key in dialect.keys)
_NAMESPACES = sorted({key.partition(".")[0] for key in _KEYS})
# It begins with the dot, as `re` skips quickly to a first character that is fixed.
_NAMESPACE = re.compile(r"\.(?:{})".format("|".join(rf"(?<={n}\.)" for n in _NAMESPACES)).encode())


def dialect_of(span: Span) -> Dialect | None:
    return _choose(_KEYS.intersection(span.attributes), span.origin.scope)


def may_have_dialect(item: bytes, scope: str) -> bool:
    """Tells ordinary spans from an agent's without decoding their attributes."""
    return _NAMESPACE.search(item) is not None or _of_scope(scope) is not None


@lru_cache(maxsize=1024)
def _choose(keys: frozenset[str], scope: str) -> Dialect | None:
    """The dialect that the attributes show, or the variety of it that the scope names."""
    shown = next((dialect for dialect in DIALECTS if keys.intersection(dialect.keys)), None)
    scoped = _of_scope(scope)
    if shown and not scoped:
        scoped = next((d for d in DIALECTS if scope in d.shared_scopes), None)
    return scoped if shown is None or isinstance(scoped, type(shown)) else shown


@lru_cache(maxsize=256)
def _of_scope(scope: str) -> Dialect | None:
    return next((d for d in DIALECTS for s in d.scopes if f"{scope}.".startswith(f"{s}.")), None)
