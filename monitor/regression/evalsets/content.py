"""The text and tool calls in ADK's `content` objects, in eval sets and in a server's events."""

from collections import defaultdict, deque
from collections.abc import Iterable

from monitor.regression.evalsets.fields import Fields
from monitor.regression.evalsets.model import ADK_OWN_CALLS
from scorers import ToolCall

_CALL_KEYS = ("id", "name", "args", "expected_response", "partial_args", "will_continue")


def text_of(content: Fields) -> str:
    """Without the model's thoughts."""
    parts = [part for part in content.children("parts") if not part.get("thought", bool)]
    return "\n".join(filter(None, (part.get("text", str) for part in parts)))


def parts_of_kind(contents: Iterable[Fields], kind: str) -> list[Fields]:
    parts = (part for content in contents for part in content.children("parts"))
    return [part.child(kind) for part in parts if kind in part]


def calls_in(contents: list[Fields]) -> list[ToolCall]:
    uses = parts_of_kind(contents, "function_call")
    return with_results(uses, parts_of_kind(contents, "function_response"))


def with_results(uses: list[Fields], responses: list[Fields]) -> list[ToolCall]:
    """Each call takes the response with its id, or else the next one from its tool."""
    ids = {use.get("id", str) for use in uses}
    waiting: defaultdict[tuple[str | None, str | None], deque[Fields]] = defaultdict(deque)
    for response in responses:
        call_id = response.get("id", str)
        waiting[response.get("name", str), call_id if call_id in ids else None].append(response)
    calls = []
    for use in uses:
        name = use.only(_CALL_KEYS).require("name", str)
        result = use.values.get("expected_response")
        if queue := waiting[name, use.get("id", str)] or waiting[name, None]:
            result = queue.popleft().values.get("response")
        if name not in ADK_OWN_CALLS:
            calls.append(ToolCall(name, use.get("args", dict) or {}, result))
    return calls
