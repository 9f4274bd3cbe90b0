"""Builds an Interaction from a record's fields, or says which of them is wrong."""

from typing import Any, cast, get_args

from monitor.config import Config
from monitor.errors import InputError, TooLargeError
from monitor.formats import values
from monitor.formats.answers import answer_in_text, without_thinking
from monitor.formats.conversation import (
    direct_answer,
    history_before,
    instructions_in,
    question_index,
    tool_calls_in,
    withholds_sources,
)
from monitor.formats.documents import find_documents
from monitor.formats.labels import labels_from, permitted_labels
from monitor.formats.literals import collection
from monitor.formats.media import remove_media
from monitor.formats.messages import (
    ChatMessage,
    first,
    read_call,
    read_content,
    read_message,
    read_reply,
    shown,
)
from monitor.formats.response_metadata import FILTERED, finish_reason, is_filter, is_token_cap
from monitor.formats.streams import CUT_OFF, Stream, read_stream
from monitor.formats.tools import called_tools, read_tools, with_kinds
from scorers import Interaction, ToolCall
from scorers.actions import ending_of
from scorers.interaction import MAX_TEXT_LENGTH, SOURCES_MISSING, Ending
from scorers.jsontext import as_text, decoded

_HOW_TO_MAP = "if it goes by another name, set records.fields in the config"
_BODY_KEYS = frozenset(
    "content parts blocks contents text refusal audio tool_calls function_call type lc".split()
)


class IncompleteError(InputError):
    """The record is well formed, but holds no whole answer."""


def read_interaction(fields: dict[str, Any], *, needs_answer: bool = True) -> Interaction:
    """`fields` go by their own names. A test case, which is yet to be run, needs no answer."""
    fields = _unwrapped(fields)
    get = fields.get
    expected_calls = get("expected_tool_calls")
    trace_id = values.identifier(get("trace_id"), "trace_id")
    interaction = Interaction(
        id=values.identifier(get("id"), "id") or "",
        trace_id=trace_id and trace_id.lower(),
        agent=values.identifier(get("agent"), "agent") or "default",
        version=values.identifier(get("version"), "version"),
        session_id=values.identifier(get("session_id"), "session_id"),
        model=values.identifier(get("model"), "model"),
        timestamp=values.timestamp(get("timestamp")),
        instructions=values.text(get("instructions")),
        input=None,
        output=None,
        context=find_documents(get("context")),
        tool_calls=_read_tool_calls(get("tool_calls"), "tool_calls"),
        error=values.error_message(get("error")),
        expected_output=values.text(get("expected_output")),
        expected_tool_calls=(
            None
            if expected_calls is None
            else _read_tool_calls(expected_calls, "expected_tool_calls")
        ),
        latency_seconds=values.amount(get("latency_seconds"), "latency_seconds"),
        input_tokens=values.count(get("input_tokens"), "input_tokens"),
        output_tokens=values.count(get("output_tokens"), "output_tokens"),
        metadata=_metadata(fields),
    )
    if earlier := _read_messages(get("history"), "history"):
        interaction.history = history_before(earlier, len(earlier))
        interaction.instructions = interaction.instructions or instructions_in(earlier)
    conversation = _conversation(fields)
    if type(turns := get("messages")) is list and turns and type(turns[-1]) is dict:
        interaction.context += find_documents(turns[-1].get("retrieval_context"))  # DeepEval's
    turn = _add_question(interaction, fields, conversation)
    stream = read_stream(first(fields, ("output", "response")))
    reasons = _finish_reasons(fields, stream)
    if interaction.error is None and (stream or reasons):
        interaction.error = (stream and stream.error) or ("error" if "error" in reasons else None)
    if needs_answer and interaction.error is None and any(map(is_filter, reasons)):
        raise IncompleteError(FILTERED)
    if needs_answer and interaction.error is None and stream and stream.is_cut:
        raise IncompleteError(CUT_OFF)
    has_answer = _add_answer(interaction, fields, turn, stream)
    if get("tools"):
        interaction.tools = read_tools(get("tools"), called_tools(interaction))
    remove_media(interaction)
    own_labels = decoded(get("labels"))
    interaction.labels = labels_from(
        own_labels if type(own_labels) is dict else {}, interaction.metadata
    )
    is_truncated = interaction.error is None and any(map(is_token_cap, reasons))
    interaction.ending = _stated_ending(fields) or ("truncated" if is_truncated else None)
    interaction.ending = ending_of(interaction)

    has_question = "input" in fields or bool(conversation)
    is_answer_due = needs_answer and interaction.ending not in ("handoff", "paused")
    if interaction.error is not None:
        if not has_question and not has_answer:
            raise InputError(f"there is neither input nor output: {_HOW_TO_MAP}")
    elif not has_question:
        raise InputError(f"input is missing: {_HOW_TO_MAP}")
    elif interaction.input is None:
        raise InputError("input is null, which it may be only in a run with an error")
    elif is_answer_due and not has_answer:
        unanswered = "messages does not end with the assistant's answer, and output is missing"
        if interaction.expected_output and not conversation:
            raise InputError(f"output is missing: run a dataset with `test`, or, {_HOW_TO_MAP}")
        raise InputError(unanswered if conversation else f"output is missing: {_HOW_TO_MAP}")
    if _length(interaction) > MAX_TEXT_LENGTH:
        raise TooLargeError(f"its texts are over {MAX_TEXT_LENGTH:,} characters together")
    return interaction


def _unwrapped(fields: dict[str, Any]) -> dict[str, Any]:
    """With the messages or the response that `input` and `output` hold in a text or a state."""
    given, output = fields.get("input"), fields.get("output")
    if type(given) is str and type(output) is str and "[" != given[:1] != "{" != output[:1] != "[":
        return fields
    fields = dict(fields)
    state = collection(given)
    listed = first(state, ("messages", "contents")) if type(state) is dict else state
    if _is_conversation(listed):
        fields["input"] = listed
    if type(output) is str and _is_logged_reply(logged := collection(output)):
        fields["output"] = logged
    return fields


def _is_logged_reply(value: Any) -> bool:
    """Whether a decoded text is a provider's or a framework's object, and no answer in JSON."""
    if type(value) is not dict:
        return _is_conversation(value)
    is_response = value.get("object") in ("response", "chat.completion") or "candidates" in value
    is_message = value.get("role") == "assistant" or value.get("type") == "ai"
    return _is_conversation(value.get("messages")) or (
        (is_response or is_message) and bool(_replies(value))
    )


def _plain_answer(output: Any) -> str | None:
    if type(output) is not str:
        return values.text(output)
    if (answer := answer_in_text(output)) is None:
        raise InputError("output is a printed object: log the text instead")
    return answer


def _read_tool_calls(value: Any, field: str) -> list[ToolCall]:
    """A list of calls in any provider's shape, or of tools' names."""
    if not (listed := _as_list(value, field)):
        return []
    if any(type(item) not in (dict, str) for item in listed):
        raise InputError(f"{field} must be a list of JSON objects")
    calls = tuple(read_call({"name": item} if type(item) is str else item) for item in listed)
    if not all(call.name and type(call.name) is str for call in calls):
        raise InputError(f"each of {field} needs a name")
    return tool_calls_in([ChatMessage("assistant", calls=calls)])


def _add_question(
    interaction: Interaction, fields: dict[str, Any], conversation: list[ChatMessage]
) -> list[ChatMessage]:
    """Fill in the question and what came before it. Returns the messages that follow it."""
    given = fields.get("input")
    interaction.input = values.text(given)
    if not conversation:
        return []
    if (index := question_index(conversation)) < 0:
        raise InputError("messages has no message from the user")
    if given is None or _is_conversation(given):
        question = conversation[index]
        interaction.input = shown(question) or ""
        _add_attachments(interaction, question)
    interaction.history = interaction.history or history_before(conversation, index)
    system = read_content("system", first(fields, ("system", "system_instruction")))
    interaction.instructions = interaction.instructions or instructions_in([system, *conversation])
    return conversation[index + 1 :]


def _add_answer(
    interaction: Interaction, fields: dict[str, Any], turn: list[ChatMessage], stream: Stream | None
) -> bool:
    """Fill in the answer and its calls. False if there is none, as in a logged request."""
    output = first(fields, ("output", "response")) if stream else fields.get("output")
    replies = [] if type(output) is str or stream else _replies(output)
    is_plain = output is not None and not replies
    if output is None and (turn or "output" not in fields):
        replies = _response(fields)
    asked = question_index(replies)
    turn = [*turn, *replies[asked + 1 :]] if asked < 0 else replies[asked + 1 :]
    if asked > 0 and not interaction.history:  # a graph returns its whole conversation
        interaction.history = history_before(replies, asked)
    interaction.tool_calls = interaction.tool_calls or tool_calls_in(turn)
    if stream:
        interaction.output = without_thinking(stream.text) or None
        if interaction.output is None and interaction.error is None:
            raise InputError("output is a stream with no text: log the text instead")
    elif is_plain:
        interaction.output = _plain_answer(output)
    elif turn and _is_answer(turn[-1]):
        interaction.output = shown(turn[-1]) or ""
        _add_attachments(interaction, turn[-1])
    elif type(output) is dict:
        interaction.output = direct_answer(output, turn)
        if interaction.output and "structured_response" in output:
            answer = output["structured_response"]
            interaction.tool_calls = [c for c in interaction.tool_calls if c.args != answer]
    if withholds_sources(turn):
        interaction.metadata = interaction.metadata | {SOURCES_MISSING: True}
    return "output" in fields or interaction.output is not None


def _stated_ending(fields: dict[str, Any]) -> Ending | None:
    """From the record's `ending`, or from a graph's interrupt."""
    stated = as_text(fields.get("ending")).strip().lower()
    if stated in get_args(Ending):
        return cast("Ending", stated)
    output = fields.get("output")
    return "paused" if type(output) is dict and output.get("__interrupt__") else None


def _finish_reasons(fields: dict[str, Any], stream: Stream | None) -> list[Any]:
    """Why its model stopped, wherever that was logged."""
    logged = [fields, *map(fields.get, ("output", "response", "choices", "candidates"))]
    if type(messages := fields.get("messages")) is list:
        logged += messages[-1:]
    if stream:
        logged += stream.closing
    return list(filter(None, map(finish_reason, logged)))


def _is_answer(message: ChatMessage) -> bool:
    awaits_result = any(call.result is None and not call.error for call in message.calls)
    return message.role == "assistant" and not awaits_result


def _add_attachments(interaction: Interaction, message: ChatMessage) -> None:
    if message.media:
        known = interaction.metadata.get("attachments")
        attachments = [*(known if type(known) is list else ()), *message.media]
        interaction.metadata = interaction.metadata | {"attachments": attachments}


def _conversation(fields: dict[str, Any]) -> list[ChatMessage]:
    """The messages in `input`, `messages` or Gemini's `contents`, if there are any."""
    given, listed = fields.get("input"), first(fields, ("messages", "contents"))
    if _is_conversation(given):
        return _read_messages(given, "input")
    if given is None or _is_conversation(listed):
        return _read_messages(listed, "messages")
    return []


def _is_conversation(value: Any) -> bool:
    return type(value) is list and all(map(_is_message, value)) and any(map(read_message, value))


def _is_message(item: Any) -> bool:
    if type(item) is not dict:
        return read_message(item) is not None
    return not _BODY_KEYS.isdisjoint(item) and (type(item.get("role")) is str or "type" in item)


def _read_messages(value: Any, field: str) -> list[ChatMessage]:
    """Items that are no message, such as a model's reasoning, are left out."""
    listed = _as_list(value, field)
    if not all(map(_is_message, listed)):
        raise InputError(f"each message in {field} needs a role and content")
    roles = (as_text(item.get("role")).lower() if type(item) is dict else "" for item in listed)
    read = (read_message(item, role or None) for item, role in zip(listed, roles, strict=True))
    return [message for message in read if message]


def _response(fields: dict[str, Any]) -> list[ChatMessage]:
    """The reply in a model's logged response, or in its `choices` or `candidates`."""
    choices = decoded(first(fields, ("choices", "candidates")))
    response = {"choices": choices} if choices else decoded(fields.get("response"))
    if type(response) is str:
        return [ChatMessage("assistant", _plain_answer(response))]
    return _replies(response)


def _replies(value: Any) -> list[ChatMessage]:
    """The messages in an output or a response. None if it is the application's own data."""
    if _is_conversation(value):
        return _read_messages(value, "output")
    if type(value) is list:
        value = {"choices": value}
    if type(value) is not dict:
        return []
    if _is_conversation(listed := first(value, ("messages", "output"))):
        return _read_messages(listed, "output")
    if type(choices := first(value, ("choices", "candidates"))) is list:
        value = choices[0] if choices else None
    reply = read_reply(value) if type(value) is dict else None
    return [reply] if reply and (reply.text is not None or reply.calls or reply.media) else []


def _as_list(value: Any, field: str) -> list[Any]:
    value = decoded(value)
    listed = [value] if type(value) is dict else [] if value in (None, "") else value
    if type(listed) is not list:
        raise InputError(f"{field} must be a list of JSON objects")
    return listed


def _metadata(fields: dict[str, Any]) -> dict[str, Any]:
    metadata = decoded(fields.get("metadata")) or {}
    if type(metadata) is not dict:
        raise InputError("metadata must be a JSON object")
    if rules := fields.get("format_rules"):
        return metadata | {"format_rules": decoded(rules)}
    return metadata


def _length(run: Interaction) -> int:
    texts = [run.input, run.output, run.instructions, run.expected_output, run.error, *run.context]
    texts += [message.content for message in run.history]
    calls = run.earlier_calls + run.tool_calls
    texts += [
        as_text(part) for part in (calls, run.tools, run.expected_tool_calls, run.metadata) if part
    ]
    return sum(len(text) for text in texts if text)


def apply_config(interaction: Interaction, config: Config) -> None:
    """Give an interaction that has just been read the config's tool kinds and choice of labels."""
    if interaction.labels:
        interaction.labels = permitted_labels(interaction, config.labels)
    if config.tools:
        interaction.tools = with_kinds(interaction.tools, config.tools, called_tools(interaction))
