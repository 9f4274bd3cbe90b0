"""Reads tools' definitions, as model APIs and MCP servers write them."""

from collections.abc import Mapping, Set
from typing import Any

from monitor.formats.messages import first
from scorers import Interaction, Tool
from scorers.interaction import ToolKind
from scorers.jsontext import decoded

_SCHEMA_KEYS = ("parameters", "input_schema", "inputSchema", "parameters_json_schema")
_GROUP_KEYS = ("function_declarations", "functionDeclarations")


def called_tools(interaction: Interaction) -> set[str]:
    """The names of the tools called in this turn and in earlier ones."""
    return {call.name for call in (*interaction.earlier_calls, *interaction.tool_calls)}


def read_tools(definitions: Any, called: Set[str]) -> list[Tool]:
    """The definitions of the tools that were called. Whatever is no definition is passed over."""
    listed = decoded(definitions) if called else None
    tools: dict[str, Tool] = {}
    for item in map(decoded, listed if type(listed) is list else ()):
        if type(item) is not dict:
            continue
        group = first(item, _GROUP_KEYS)
        for one in group if type(group) is list else [item]:
            if (tool := _read_tool(one)) and tool.name in called:
                tools[tool.name] = tool
    return list(tools.values())


def with_kinds(tools: list[Tool], kinds: Mapping[str, ToolKind], called: Set[str]) -> list[Tool]:
    """These tools, with the config's kinds for those that were called in place of their own."""
    known = {tool.name: tool for tool in tools}
    for name in sorted(called & kinds.keys()):
        known[name] = Tool(name, kinds[name], known[name].parameters if name in known else None)
    return list(known.values())


def _read_tool(item: Any) -> Tool | None:
    if type(item) is not dict:
        return None
    inner = first(item, ("function", "toolSpec"))
    fields = item | inner if type(inner) is dict else item
    schema = decoded(first(fields, _SCHEMA_KEYS))
    if type(schema) is dict and schema.keys() == {"json"}:  # Bedrock
        schema = schema["json"]
    tool = Tool(str(fields.get("name")), _kind(fields), schema if type(schema) is dict else None)
    return tool if tool.kind or tool.parameters else None


def _kind(fields: dict[str, Any]) -> ToolKind | None:
    if fields.get("kind") in ("read", "write"):
        return "read" if fields["kind"] == "read" else "write"
    hints = fields.get("annotations")
    if type(hints) is not dict:
        return None
    read_only = first(hints, ("readOnlyHint", "read_only_hint"))
    if type(read_only) is bool:
        return "read" if read_only else "write"
    return "write" if first(hints, ("destructiveHint", "destructive_hint")) is True else None
