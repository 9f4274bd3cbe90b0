"""The file that `learn` writes: JSON, with hashes in place of words."""

from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from scorers.dimension import Scope
from scorers.learned.linear import LinearModel

FORMAT = 2


class _Header(Struct):
    agent_monitor_model: int


class Model(Struct, kw_only=True):
    agent_monitor_model: int = FORMAT
    label: str
    scope: Scope
    threshold: Annotated[float, Meta(ge=0, le=1)]
    checks: list[str]
    """The default dimensions whose failures it weighs."""
    examples: int
    auroc: float
    """On held-out groups, when it was learned."""
    learned_at: float
    """Unix time. Later labels are new to it."""
    linear: LinearModel

    def encode(self) -> bytes:
        return msgspec.json.encode(self) + b"\n"


def read_model(path: Path) -> Model:
    """Raises a ValueError of one line that says what to do."""
    try:
        text = path.read_text("utf-8-sig")
        version = msgspec.json.decode(text, type=_Header).agent_monitor_model
        if version == FORMAT:
            return msgspec.json.decode(text, type=Model)
    except OSError as error:
        raise ValueError(f"cannot read the model {path}: {error.strerror}") from None
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        cause = f"{path} is damaged, or is not a model ({error})"
        raise ValueError(f"{cause}; make it again with `agent-monitor learn`") from None
    if version > FORMAT:
        raise ValueError(f"{path} is from a newer agent-monitor; upgrade, or learn it again")
    raise ValueError(f"{path} is from an older agent-monitor; learn it again")
