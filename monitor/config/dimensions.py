"""The `dimensions` section, and the Dimension objects that it describes."""

import dataclasses
import difflib
from pathlib import Path
from typing import Annotated, Any

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError

from monitor.config.base import Section, Share
from monitor.errors import InputError
from monitor.user_code import load_object
from scorers import Dimension
from scorers.dimension import DEFAULT_THRESHOLD, JudgeScorer, Scope
from scorers.registry import SCORERS, scorer_class

Location = tuple[str | int, ...]

_PLAINER = {
    "extra_forbidden": "unknown key",
    "unexpected_keyword_argument": "unknown key",
    "model_type": "expected keys and values under it, or {} for none",
}


class SettingError(InputError):
    """A fault that the loader can trace to a line of the config file."""

    def __init__(self, location: Location, message: str) -> None:
        super().__init__(message)
        self.location = location

    @classmethod
    def first_of(cls, error: ValidationError, under: Location = ()) -> "SettingError":
        fault = error.errors(include_input=False)[0]
        message = _PLAINER.get(fault["type"], fault["msg"].removeprefix("Value error, "))
        return cls((*under, *fault["loc"]), message)


class DimensionConfig(Section):
    """Any other key is a setting of the scorer."""

    model_config = ConfigDict(extra="allow")

    scorer: str | None = None
    """A bundled scorer, `file.py:function` or `package.module:function`. Defaults to the
    dimension's name."""
    description: str | None = None
    """Shown to reviewers."""
    threshold: Share | None = None
    """The lowest passing score. Each scorer has a default."""
    weight: Annotated[float, Field(ge=0, allow_inf_nan=False)] | None = None
    """Its weight in `overall`, and when the lowest-scoring interactions are picked for rating.
    It is 1, except for `handoff`."""
    scope: Scope | None = None
    """`session` gives a judge or your own function whole conversations in place of turns."""
    agents: list[str] | None = None
    """Score only these agents."""
    rate: Share | None = None
    """In `serve`, score only this share of interactions, beside the pipeline. For model scorers,
    where it defaults to 0.1, and your own."""
    enabled: bool = True
    """`false` removes a default dimension."""


def build_dimension(
    name: str, entry: DimensionConfig, folder: Path, patterns: dict[str, str]
) -> Dimension:
    where: Location = ("dimensions", name)
    kind, settings = entry.scorer or name, dict(entry.model_extra or {})
    if kind == "pii":
        if "patterns" in settings:
            message = "give these as privacy.patterns, so that they are redacted too"
            raise SettingError((*where, "patterns"), message)
        settings["patterns"] = patterns
    if kind == "learned":
        settings["threshold"] = entry.threshold
    if isinstance(model := settings.get("model"), str) and (
        kind == "learned" or (folder / model).is_dir()
    ):
        settings["model"] = str(folder / model)
    if kind in SCORERS:
        scorer = _bundled(kind, settings, where)
        description, threshold = scorer.description, scorer.default_threshold
    elif ":" in kind:
        if settings:
            raise SettingError((*where, next(iter(settings))), "unknown key")
        try:
            scorer = load_object(kind, folder)
        except InputError as error:
            raise SettingError((*where, "scorer"), str(error)) from None
        description, threshold = (scorer.__doc__ or "").strip(), DEFAULT_THRESHOLD
    else:
        near = difflib.get_close_matches(kind, SCORERS, 1)
        hint = f"did you mean {near[0]}?" if near else f"use one of {', '.join(SCORERS)}"
        raise SettingError((*where, "scorer"), f"there is no scorer {kind!r}; {hint}")
    if entry.rate is not None and kind in SCORERS and not scorer.slow:
        message = "only model scorers and your own take a rate; see sampling.rate and judge.rate"
        raise SettingError((*where, "rate"), message)
    own_scope = scorer.scope if kind in SCORERS else None
    scope = entry.scope or own_scope or "turn"
    if kind in SCORERS and not isinstance(scorer, JudgeScorer) and scope != (own_scope or "turn"):
        raise SettingError((*where, "scope"), f"this scorer scores only {own_scope or 'turn'}s")
    if entry.rate is not None and scope == "session":
        raise SettingError((*where, "rate"), "a dimension of sessions takes no rate")
    default_weight = scorer.default_weight if kind in SCORERS else 1.0
    try:
        return Dimension(
            name,
            scorer,
            entry.description or description,
            default_weight if entry.weight is None else entry.weight,
            threshold if entry.threshold is None else entry.threshold,
            None if entry.agents is None else frozenset(entry.agents),
            scope=scope,
        )
    except ValueError as error:
        raise SettingError((*where, "scorer"), str(error)) from None


def _bundled(kind: str, settings: dict[str, Any], where: Location) -> Any:
    scorer_type: Any = scorer_class(kind)
    known = [setting.name for setting in dataclasses.fields(scorer_type) if setting.init]
    for key in settings.keys() - known:
        takes = ", ".join(known) or "no settings"
        raise SettingError((*where, key), f"unknown key; {kind} takes {takes}")
    try:
        return TypeAdapter(scorer_type).validate_python(settings)
    except ValidationError as error:
        raise SettingError.first_of(error, where) from None
    except ImportError as error:
        raise SettingError(where, str(error)) from None
