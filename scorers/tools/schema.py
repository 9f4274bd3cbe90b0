"""Finds where a call's arguments break the JSON Schema of its tool.

The schema comes from a trace and is checked on every call. So this reads only the keywords that
cannot be slow or reach the network, in a bounded number of steps, and passes all others.
"""

from operator import ge, gt, le, lt
from typing import Any

from scorers.jsontext import as_text, decoded
from scorers.tools.values import REDACTED

_MAX_STEPS = 2000
_MAX_DEPTH = 20
_TYPES: dict[str, tuple[type, ...]] = {
    "string": (str,),
    "integer": (int,),
    "number": (int, float),
    "boolean": (bool,),
    "array": (list, tuple),
    "object": (dict,),
    "null": (type(None),),
}

_NUMBER_BOUNDS = (
    ("minimum", ge, "be at least {}"),
    ("maximum", le, "be at most {}"),
    ("exclusiveMinimum", gt, "be above {}"),
    ("exclusiveMaximum", lt, "be below {}"),
)
_BOUNDS = {
    int: _NUMBER_BOUNDS,
    float: _NUMBER_BOUNDS,
    str: (
        ("minLength", ge, "have at least {} characters"),
        ("maxLength", le, "have at most {} characters"),
    ),
    list: (("minItems", ge, "have at least {} items"), ("maxItems", le, "have at most {} items")),
}


def violation(args: Any, schema: dict[str, Any], is_coerced: bool) -> str | None:
    """The first, in words. With `is_coerced`, `"7"` is as good as `7`, and null as no value."""
    return _Check(schema, is_coerced).of(args, schema, "the arguments", 0)


class _Check:
    def __init__(self, root: dict[str, Any], is_coerced: bool) -> None:
        self._root, self._is_coerced, self._steps = root, is_coerced, 0

    def of(self, value: Any, schema: Any, name: str, depth: int) -> str | None:
        self._steps += 1
        if type(schema) is not dict or depth > _MAX_DEPTH or self._steps > _MAX_STEPS:
            return None
        if type(value) is str and REDACTED.search(value):
            return None
        if value is None and (self._is_coerced or schema.get("nullable")):
            return None
        if type(reference := schema.get("$ref")) is str:
            return self.of(value, self._resolve(reference), name, depth + 1)
        for part in _listed(schema.get("allOf"))[:_MAX_STEPS]:
            if fault := self.of(value, part, name, depth + 1):
                return fault
        if choices := _listed(schema.get("anyOf") or schema.get("oneOf")):
            found = [self.of(value, choice, name, depth + 1) for choice in choices[:_MAX_STEPS]]
            return found[0] if all(found) else None
        if fault := self._of_value(value, schema, name):
            return fault
        if type(value) is dict:
            return self._of_object(value, schema, depth)
        first = len(_listed(schema.get("prefixItems")))
        for item in value[first:_MAX_STEPS] if type(value) is list else ():
            if fault := self.of(item, schema.get("items"), f"an item of {name}", depth + 1):
                return fault
        return None

    def _of_value(self, value: Any, schema: dict[str, Any], name: str) -> str | None:
        declared = schema.get("type")
        types = [str(one).lower() for one in _listed(declared) or [declared]]
        if all(one in _TYPES for one in types) and not any(self._is(value, t) for t in types):
            return f"{name} must be of type {' or '.join(types)}"
        allowed = [schema["const"]] if "const" in schema else _listed(schema.get("enum"))
        if allowed and value not in allowed:
            spelled = [as_text(one) for one in allowed]
            if as_text(value) not in spelled and not REDACTED.search("".join(spelled)):
                return f"{name} must be one of {', '.join(spelled[:10])}"
        for keyword, is_within, words in _BOUNDS.get(type(value), ()):
            bound, size = schema.get(keyword), len(value) if type(value) in (str, list) else value
            if (
                isinstance(bound, int | float)
                and type(bound) is not bool
                and not is_within(size, bound)
            ):
                return f"{name} must {words.format(bound)}"
        return None

    def _of_object(self, value: dict[str, Any], schema: dict[str, Any], depth: int) -> str | None:
        properties = schema.get("properties")
        if type(properties) is not dict:
            properties = {}
        for key in _listed(schema.get("required")):
            if type(key) is str and key not in value:
                described = properties.get(key)
                if type(described) is not dict or "default" not in described:
                    return f"{key} is required"
        is_closed = (
            schema.get("additionalProperties") is False and "patternProperties" not in schema
        )
        for key, item in value.items():
            if key not in properties and is_closed:
                return f"there is no parameter {key}"
            if fault := self.of(item, properties.get(key), key, depth + 1):
                return fault
        return None

    def _is(self, value: Any, kind: str) -> bool:
        if type(value) in _TYPES[kind]:
            return True
        if kind == "integer" and type(value) is float:
            return value.is_integer()
        if not self._is_coerced:
            return False
        if type(value) is not str:
            return kind == "string" and type(value) in (int, float)
        if kind in ("integer", "number"):
            return value.removeprefix("-").replace(".", "", 1).isdigit()
        if kind == "boolean":
            return value.lower() in ("true", "false")
        return type(decoded(value)) in _TYPES[kind]

    def _resolve(self, reference: str) -> Any:
        start, *steps = reference.split("/")
        found: Any = self._root if start == "#" else None
        for step in steps:
            found = found.get(step) if type(found) is dict else None
        return found


def _listed(value: Any) -> list[Any]:
    return value if type(value) is list else []
