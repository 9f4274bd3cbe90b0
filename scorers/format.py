"""Whether the answer has the shape that was asked for."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Literal

from scorers.dimension import BuiltinScorer
from scorers.interaction import Interaction
from scorers.jsontext import as_text, decoded, loads
from scorers.score import Score
from scorers.text import plural

RuleType = Literal[
    "max_length",
    "min_length",
    "contains_section",
    "not_contains",
    "regex",
    "json_valid",
    "json_schema",
]

_RULES_FROM_TRAFFIC = ("max_length", "contains_section", "json_valid")
"""A pattern or a schema could be made to run for hours, so only the config may give those."""
_MAX_RULES_FROM_TRAFFIC = 100


@dataclass(frozen=True)
class Rule:
    __pydantic_config__: ClassVar[dict[str, str]] = {"extra": "forbid"}

    type: RuleType
    value: Any = None

    def __post_init__(self) -> None:
        self._check  # noqa: B018 - a bad value is refused now, not at the first answer

    def fault(self, answer: str) -> str | None:
        """How the answer breaks this rule, if it does."""
        return self._check(answer)

    def __reduce__(self) -> tuple[Any, ...]:
        return Rule, (self.type, self.value)

    @cached_property
    def _check(self) -> Callable[[str], str | None]:
        kind, value = self.type, self.value
        if kind in ("max_length", "min_length"):
            return _length_check(kind, value)
        if kind in ("contains_section", "not_contains", "regex"):
            return _text_check(kind, value)
        if kind == "json_schema":
            return _schema_check(value)
        if kind != "json_valid":
            raise ValueError(f"there is no rule {kind!r}")
        if value not in (None, True, ""):
            raise ValueError("json_valid takes no value")
        return _json_fault


@dataclass(frozen=True)
class Format(BuiltinScorer):
    description = "The answer follows the rules for its format."
    default_threshold = 1.0

    rules: tuple[Rule, ...] = ()
    """Each has a `type` and a `value`. An interaction can add more in `metadata.format_rules`."""

    def __call__(self, interaction: Interaction) -> Score:
        try:
            rules = [*self.rules, *_rules_of(interaction)]
        except ValueError as error:
            return Score.error(f"the interaction's format_rules are wrong: {error}")
        if not rules:
            return Score.skipped("no rules")
        answer = interaction.output or ""
        broken = [(rule, fault) for rule in rules if (fault := rule.fault(answer))]
        met = len(rules) - len(broken)
        reasons = [f"met {met} of {plural(len(rules), 'rule')}", *(fault for _, fault in broken)]
        banned = [rule.value.casefold() for rule, _ in broken if rule.type == "not_contains"]
        lines = answer.splitlines() if banned else []
        evidence = [line for line in lines if any(text in line.casefold() for text in banned)]
        return Score(met / len(rules), "; ".join(reasons), evidence[:10])


def _rules_of(interaction: Interaction) -> list[Rule]:
    entries = decoded(interaction.metadata.get("format_rules") or [])
    if not isinstance(entries, list) or len(entries) > _MAX_RULES_FROM_TRAFFIC:
        raise ValueError(f"they must be a list of at most {_MAX_RULES_FROM_TRAFFIC} rules")
    for entry in entries:
        if not isinstance(entry, dict) or entry.keys() - {"type", "value"}:
            raise ValueError("each must have a type and a value, and nothing else")
        if entry.get("type") not in _RULES_FROM_TRAFFIC:
            raise ValueError(f"each type must be one of {', '.join(_RULES_FROM_TRAFFIC)}")
    return [Rule(**entry) for entry in entries]


def _length_check(kind: str, value: Any) -> Callable[[str], str | None]:
    if not str(value).isdecimal():
        raise ValueError(f"{kind} needs a whole number of characters as its value")
    limit = int(value)

    def check(answer: str) -> str | None:
        if len(answer) <= limit if kind == "max_length" else len(answer) >= limit:
            return None
        return f"it has {plural(len(answer), 'character')}, and {kind} is {limit:,}"

    return check


def _text_check(kind: str, value: Any) -> Callable[[str], str | None]:
    if not isinstance(value, str) or not value:
        raise ValueError(f"{kind} needs a text as its value")
    if kind == "regex":
        try:
            pattern = re.compile(value)
        except re.error as error:
            raise ValueError(f"regex is not a regular expression: {error}") from None
        return lambda answer: None if pattern.search(answer) else f"nothing matches {value}"
    wanted = kind == "contains_section"
    fault = f'it lacks the section "{value}"' if wanted else f'it contains "{value}"'
    return lambda answer: None if (value.casefold() in answer.casefold()) == wanted else fault


def _json_fault(answer: str) -> str | None:
    """Strict, unlike `loads`: the answer's reader may accept neither NaN nor a raw newline."""

    def refuse(constant: str) -> None:
        raise ValueError(f"{constant} is not a JSON value")

    try:
        json.loads(answer, parse_constant=refuse, parse_int=float)
    except ValueError as error:
        fenced = answer.lstrip().startswith("```")
        return f"it is not JSON: {'it is inside a code fence' if fenced else error}"
    except RecursionError:
        return "it is not JSON that can be read: it is nested too deeply"
    return None


def _schema_check(value: Any) -> Callable[[str], str | None]:
    from jsonschema import Draft202012Validator, SchemaError, validators
    from referencing import Registry

    schema = decoded(value)
    if not isinstance(schema, dict):
        raise ValueError("json_schema needs a JSON Schema as its value")
    dialect = validators.validator_for(schema, default=Draft202012Validator)
    try:
        dialect.check_schema(schema)
    except SchemaError as error:
        raise ValueError(f"json_schema is not a JSON Schema: {error.message}") from None
    validator = dialect(schema, registry=Registry())  # empty, so that a $ref fetches nothing

    def check(answer: str) -> str | None:
        if fault := _json_fault(answer):
            return fault
        error = next(validator.iter_errors(loads(answer)), None)
        if error is None:
            return None
        # Most of the library's messages repeat the value, however long.
        demand = f"fails {error.validator}: {as_text(error.validator_value)}"
        return f"{error.json_path} {error.message if error.validator == 'required' else demand}"

    return check
